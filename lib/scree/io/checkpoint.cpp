#include "scree/io/checkpoint.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <array>
#include <bit>
#include <vector>

#include "scree/geometry/error.hpp"

namespace scree::io {
namespace {

static_assert(std::endian::native == std::endian::little, "Cells are stored as they lie in memory.");

constexpr std::string_view kCheckpointMagic = "SCREECKP";
constexpr Index kCheckpointVersion = 2;
constexpr Index kLongestText = Index{1} << 20;
constexpr Index kNumberBytes = sizeof(std::uint64_t);
constexpr const char* kDamaged = "it is damaged or cut off";

std::uint64_t with_bytes(std::uint64_t checksum, std::span<const std::byte> bytes) {
  // An empty span may have a null address, for which zlib would reset the checksum.
  return bytes.empty() ? checksum
                       : crc32_z(checksum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

}  // namespace

CheckpointWriter::CheckpointWriter(const std::filesystem::path& path, std::string_view problem)
    : file_(path) {
  write(std::as_bytes(std::span(kCheckpointMagic)));
  write_number(kCheckpointVersion);
  write_text(problem);
}

void CheckpointWriter::add(std::string_view name, const Rows& rows) {
  write_text(name);
  for (const Index number : {rows.cell_bytes, rows.extent.width, rows.extent.height}) write_number(number);
  for (Index row = 0; rows.extent.width > 0 && row < rows.extent.height; ++row) {
    const RawView cells = rows.row(row);
    write({cells.row(0), static_cast<std::size_t>(cells.row_bytes())});
  }
}

void CheckpointWriter::commit() {
  write_text("");
  write_number(checksum_);
  file_.commit();
}

void CheckpointWriter::write(std::span<const std::byte> bytes) {
  if (!bytes.empty()) file_.write(bytes);
  checksum_ = with_bytes(checksum_, bytes);
}

void CheckpointWriter::write_number(std::uint64_t number) { write(std::as_bytes(std::span(&number, 1))); }

void CheckpointWriter::write_text(std::string_view text) {
  write_number(text.size());
  write(std::as_bytes(std::span(text)));
}

CheckpointReader::CheckpointReader(const std::filesystem::path& path, bool check_sum) : path_(path) {
  std::error_code error;
  file_bytes_ = static_cast<Index>(std::filesystem::file_size(path, error));
  if (error) refuse(error == std::errc::not_supported ? "it is not a regular file" : error.message());
  file_.open(path, std::ios::binary);
  if (!file_) refuse(std::strerror(errno));

  std::string magic(kCheckpointMagic.size(), ' ');
  file_.read(magic.data(), std::ssize(magic));
  if (magic != kCheckpointMagic) refuse("it is not a checkpoint");
  if (const Index version = take_number(INT64_MAX); version < 1 || version > kCheckpointVersion)
    refuse(fmt::format("its format is version {}, and this release knows only 1 to {}", version,
                       kCheckpointVersion));

  problem_ = take_text();
  for (std::string name; !(name = take_text()).empty();) {
    Array array;
    array.cell_bytes = std::max<Index>(1, take_number(file_bytes_));
    array.extent.width = take_number(std::max(kLongestText, file_bytes_ / array.cell_bytes));
    const Index row_bytes = array.extent.width * array.cell_bytes;
    array.extent.height = take_number(file_bytes_ / std::max<Index>(1, row_bytes));
    array.start = file_.tellg();
    file_.seekg(row_bytes * array.extent.height, std::ios::cur);
    arrays_[name] = array;
  }
  if (file_.tellg() != file_bytes_ - kNumberBytes) refuse(kDamaged);
  if (check_sum) check_checksum();
}

void CheckpointReader::check_checksum() {
  std::vector<std::byte> block(std::size_t{1} << 16);
  std::uint64_t checksum = 0;
  file_.seekg(0);
  for (Index left = file_bytes_ - kNumberBytes; left > 0; left -= std::ssize(block)) {
    const std::span bytes(block.data(), std::min(left, std::ssize(block)));
    take(bytes);
    checksum = with_bytes(checksum, bytes);
  }
  if (take_number(UINT32_MAX) != static_cast<Index>(checksum))
    refuse("it is damaged: its checksum does not match");
}

void CheckpointReader::read(const Array& array, Rect window, RawView to) {
  for (Index row = window.top; !window.empty() && row < window.bottom; ++row) {
    if (row == window.top || window.width() < array.extent.width)
      file_.seekg(array.start + (row * array.extent.width + window.left) * array.cell_bytes);
    take({to.row(row - window.top), static_cast<std::size_t>(to.row_bytes())});
  }
}

void CheckpointReader::take(std::span<std::byte> bytes) {
  if (!file_.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes))) refuse(kDamaged);
}

Index CheckpointReader::take_number(Index most) {
  std::uint64_t number = 0;
  take(std::as_writable_bytes(std::span(&number, 1)));
  if (number > static_cast<std::uint64_t>(most)) refuse(kDamaged);
  return static_cast<Index>(number);
}

std::string CheckpointReader::take_text() {
  std::string text(take_number(kLongestText), ' ');
  take(std::as_writable_bytes(std::span(text)));
  return text;
}

void CheckpointReader::refuse(std::string_view reason) const {
  throw InputError(fmt::format("Can't resume from '{}': {}.", path_.string(), reason));
}

}  // namespace scree::io
