#include "scree/io/npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <vector>

#include "scree/geometry/error.hpp"
#include "scree/geometry/grid.hpp"
#include "scree/io/output_file.hpp"

namespace scree::io {
namespace {

constexpr char kByteOrder = std::endian::native == std::endian::little ? '<' : '>';

// Format 1.0: magic, version, the length of what follows, and a Python dictionary padded to 64 bytes.
std::string header_with(const std::string& type, const std::string& shape) {
  constexpr std::string_view kMagicAndVersion("\x93NUMPY\x01\x00", 8);
  constexpr Index kPreamble = kMagicAndVersion.size() + 2;
  std::string dictionary =
      fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({}), }}", type, shape);
  const Index length = round_up(kPreamble + std::ssize(dictionary) + 1, 64) - kPreamble;
  dictionary.resize(length - 1, ' ');
  return fmt::format("{}{:c}{:c}{}\n", kMagicAndVersion, length % 256, length / 256, dictionary);
}

std::string header_for(std::initializer_list<Index> shape, char kind, Index item_bytes) {
  return header_with(fmt::format("'{}{}{}'", item_bytes == 1 ? '|' : kByteOrder, kind, item_bytes),
                     fmt::format("{}", fmt::join(shape, ", ")));
}

void write_doubles(const std::filesystem::path& path, std::initializer_list<Index> shape, Extent rows,
                   const std::function<void(Index row, std::span<double>)>& fill_row) {
  check_takes_binary(path);
  OutputFile file(path);
  file.write(header_for(shape, 'f', sizeof(double)));
  std::vector<double> values(rows.width);
  for (Index row = 0; row < rows.height; ++row) {
    fill_row(row, values);
    file.write(std::as_bytes(std::span(values)));
  }
  file.commit();
}

}  // namespace

std::string npy_header_for_records(std::span<const std::string> names, Index records) {
  std::string fields;
  for (const std::string& name : names) fields += fmt::format("('{}', '{}i8'), ", name, kByteOrder);
  return header_with("[" + fields + "]", fmt::format("{},", records));
}

void write_npy(const std::filesystem::path& path, const Rows& rows, Index item_bytes) {
  write_npy(path, rows, item_bytes, std::nullopt);
}

void write_npy(const std::filesystem::path& path, const Rows& rows, Index item_bytes,
               std::optional<Index> layers) {
  if (item_bytes != 1 && item_bytes != 2 && item_bytes != 4 && item_bytes != 8)
    throw InputError(fmt::format("A .npy file's integers have 1, 2, 4 or 8 bytes, not {}.", item_bytes));
  check_takes_binary(path);
  OutputFile file(path);
  const auto [width, height] = rows.extent;
  file.write(layers ? header_for({*layers, height / *layers, width}, 'u', item_bytes)
                    : header_for({height, width}, 'u', item_bytes));

  const RawGrid items({rows.extent.width, 1}, item_bytes);
  for (Index row = 0; row < rows.extent.height; ++row) {
    visit_unsigned(rows.row(row), [&](auto from) {
      if (Index{sizeof(from(0, 0))} > item_bytes &&
          bytes_to_hold(std::reduce(from.row(0), from.row(0) + from.width(), std::uint64_t{0},
                                    std::bit_or())) > item_bytes) {
        throw InputError(fmt::format("Can't write '{}': row {} has a value too large for {}-byte integers.",
                                     path.string(), row, item_bytes));
      }
      visit_unsigned(items.view(), [&](auto to) { std::copy_n(from.row(0), from.width(), to.row(0)); });
    });
    file.write({items.view().row(0), static_cast<std::size_t>(items.view().row_bytes())});
  }
  file.commit();
}

void write_npy(const std::filesystem::path& path, RawView cells, Index item_bytes) {
  write_npy(path, rows_of(cells), item_bytes);
}

void write_npy(const std::filesystem::path& path, Extent extent,
               const std::function<void(Index row, std::span<double>)>& fill_row) {
  write_doubles(path, {extent.height, extent.width}, extent, fill_row);
}

void write_npy(const std::filesystem::path& path, Extent layer, Index layers,
               const std::function<void(Index row, std::span<double>)>& fill_row) {
  write_doubles(path, {layers, layer.height, layer.width}, {layer.width, layers * layer.height}, fill_row);
}

}  // namespace scree::io
