#include "scree/io/vtk.hpp"

#include <fmt/format.h>

#include <bit>
#include <vector>

#include "scree/geometry/error.hpp"

namespace scree::io {
namespace {

// ParaView chooses its reader by the extension.
const std::filesystem::path& checked(const std::filesystem::path& path) {
  if (extension_of(path) != ".vti")
    throw InputError(fmt::format("Can't write '{}': a VTK image's name must end in .vti.", path.string()));
  return path;
}

// Plain ASCII, with a character reference for all else.
std::string attribute_of(const std::string& name) {
  std::u32string letters;
  try {
    letters = std::filesystem::path(std::u8string(name.begin(), name.end())).u32string();
  } catch (const std::filesystem::filesystem_error&) {
    letters.clear();
  }
  if (letters.empty() || std::ranges::min(letters) < U' ')
    throw InputError("A VTK array's name must be UTF-8 text, with no control characters.");
  std::string text;
  for (const char32_t letter : letters) {
    const bool is_plain =
        letter < 127 && std::u32string_view(U"&<>\"").find(letter) == std::u32string_view::npos;
    text +=
        is_plain ? std::string(1, static_cast<char>(letter)) : fmt::format("&#{};", std::uint32_t{letter});
  }
  return text;
}

}  // namespace

VtkImageWriter::VtkImageWriter(const std::filesystem::path& path, std::array<Index, 3> size,
                               std::span<const std::string> names)
    : size_(size), file_(checked(path)) {
  if (names.empty()) throw InputError("A VTK image needs at least one array.");
  std::string arrays;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (std::ranges::count(names, names[i]) > 1)
      throw InputError("A VTK image's arrays need different names.");
    arrays +=
        fmt::format("        <DataArray type=\"Float64\" Name=\"{}\" format=\"appended\" offset=\"{}\"/>\n",
                    attribute_of(names[i]), i * (sizeof(std::uint64_t) + array_bytes()));
  }
  file_.write(fmt::format(R"(<?xml version="1.0"?>
<VTKFile type="ImageData" version="1.0" byte_order="{0}Endian" header_type="UInt64">
  <ImageData WholeExtent="{1}" Origin="0 0 0" Spacing="1 1 1">
    <Piece Extent="{1}">
      <PointData Scalars="{2}">
{3}      </PointData>
    </Piece>
  </ImageData>
  <AppendedData encoding="raw">
_)",
                          std::endian::native == std::endian::little ? "Little" : "Big",
                          fmt::format("0 {} 0 {} 0 {}", size[0] - 1, size[1] - 1, size[2] - 1),
                          attribute_of(names[0]), arrays));
}

void VtkImageWriter::add_array(const std::function<void(Index, std::span<double>)>& fill_row) {
  const std::uint64_t bytes = array_bytes();
  file_.write(std::as_bytes(std::span(&bytes, 1)));
  std::vector<double> values(size_[0]);
  for (Index row = 0; row < size_[1] * size_[2]; ++row) {
    fill_row(row, values);
    file_.write(std::as_bytes(std::span(values)));
  }
}

void VtkImageWriter::commit() {
  file_.write("\n  </AppendedData>\n</VTKFile>\n");
  file_.commit();
}

}  // namespace scree::io
