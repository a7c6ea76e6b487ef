#include "apps/common/digest.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include "codelets/sandpile/scan.hpp"
#include "scree/io/input_file.hpp"

namespace scree::apps {
namespace {

class Checksum {
 public:
  void add(const void* bytes, Index count) { sum_ = crc32_z(sum_, static_cast<const Bytef*>(bytes), count); }
  std::string text() const { return fmt::format("{:08x}", sum_); }

 private:
  uLong sum_ = 0;
};

std::string digest_of_last(std::uint64_t bytes, const std::filesystem::path& path) {
  io::InputFile file(path);
  file.seek(file.size() - std::min(bytes, file.size()));
  Checksum sum;
  std::vector<char> block(1 << 16);
  while (const Index count = file.read(block)) sum.add(block.data(), count);
  return sum.text();
}

}  // namespace

std::string digest_of_text(std::string_view text) {
  Checksum sum;
  sum.add(text.data(), std::ssize(text));
  return sum.text();
}

std::string digest_of_file(const std::filesystem::path& path) { return digest_of_last(UINT64_MAX, path); }
std::string digest_of_end(const std::filesystem::path& path) { return digest_of_last(256, path); }

std::string digest_of_grid(const engine::DistributedView& grid) {
  Checksum sum;
  grid.stream_to_first([&](const Rows& rows) {
    std::vector<std::uint64_t> values(rows.extent.width);
    for (Index row = 0; row < rows.extent.height; ++row) {
      RawView cells = rows.row(row);
      if (cells.cell_bytes() < 8) {
        const View wide(values.data(), cells.extent());
        sandpile::convert_heights(cells, wide);
        cells = wide;
      }
      sum.add(cells.row(0), cells.row_bytes());
    }
  });
  return sum.text();
}

}  // namespace scree::apps
