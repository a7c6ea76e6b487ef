// The libFuzzer targets, one a parser; scripts/fuzz links this as npy, matrix, list and png, and the
// program's name picks the target. A reader must refuse a file in one line, or keep its promises on it.
#include <cmath>
#include <cstdlib>

#include "scree/geometry/error.hpp"
#include "scree/io/array_reader.hpp"
#include "scree/io/spool.hpp"
#include "tests/io/png_encoder.hpp"

namespace scree::fuzz {
namespace {

std::string target;

void require(bool holds) {
  if (!holds) std::abort();
}

template <class Value>
void check_reading(io::ArrayReader& reader, void (io::ArrayReader::*read)(const io::TakeRun<Value>&)) {
  const Rect all = Rect::of(reader.extent());
  require(!all.empty());
  Index cells = 0;
  (reader.*read)([&](Index row, Index first, std::span<const Value> run) {
    require(all.contains(row, first) && all.contains(row, first + std::ssize(run) - 1));
    for (const Value value : run) require(std::isfinite(value));
    cells += std::ssize(run);
  });
  require(reader.list_bounds() || cells == all.extent().cells());
}

void check_file(const std::string& bytes, const std::optional<std::string>& format) {
  io::Spool spool;
  spool.write(std::as_bytes(std::span(bytes)));
  try {
    const auto reader = io::open_array(spool.path(), {format, "the file"});
    check_reading(*reader, &io::ArrayReader::read_reals);
    check_reading(*reader, &io::ArrayReader::read);
  } catch (const InputError& error) {
    const std::string_view sentence = error.what();
    require(sentence.starts_with("Can't read the file") && sentence.find('\n') == std::string_view::npos);
  }
}

// Mutated bytes would never pass PNG's checksums, so they are also taken as a recipe for a file that does.
std::string png_from_recipe(const std::string& recipe) {
  constexpr std::size_t kSettings = 7;
  if (recipe.size() < kSettings) return recipe;
  const auto setting = [&](std::size_t at, int choices) {
    return static_cast<unsigned char>(recipe[at]) % choices;
  };
  std::string rest = recipe.substr(kSettings, 4096);
  test::PngEncoder encoder{{setting(0, 12), setting(1, 12)},
                           static_cast<test::PngEncoder::Type>(setting(2, 7)),
                           1 << setting(3, 5),
                           setting(4, 2) == 1};
  for (const std::size_t length : {setting(5, 32), setting(6, 32)}) {
    if (length < 4 || length > rest.size()) continue;
    encoder.chunks += test::png_chunk(rest.substr(0, 4), rest.substr(4, length - 4));
    rest.erase(0, length);
  }
  rest.resize(rest.size() + 1200);
  return encoder.from_scanlines(rest);
}

}  // namespace
}  // namespace scree::fuzz

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** argv) {
  scree::fuzz::target = std::filesystem::path(**argv).filename();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace scree::fuzz;
  std::string bytes(data, data + size);
  if (target == "png" && !bytes.starts_with("\x89PNG")) bytes = png_from_recipe(bytes);
  check_file(bytes, std::nullopt);
  check_file(bytes, target == "png" && size % 2 == 0 ? "grey" : target);
  return 0;
}
