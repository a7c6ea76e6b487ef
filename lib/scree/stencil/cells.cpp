#include "scree/stencil/cells.hpp"

#include <fmt/format.h>

#include "scree/engine/spread.hpp"
#include "scree/geometry/error.hpp"
#include "scree/io/npy.hpp"

namespace scree::stencil::detail {

Cells::Cells(Extent extent, Index cell_bytes, const runtime::Ranks& ranks) : ranks_(ranks) {
  constexpr Index kLongestSide = Index{1} << 30;
  if (!ranks.all(ranks.of_first(extent) == extent)) throw InputError("The ranks' fields differ in size.");
  if (Rect::of(extent).empty() || std::max(extent.width, extent.height) > kLongestSide) {
    throw InputError(
        fmt::format("A field's sides must be from 1 to 2^30, not {}x{}.", extent.width, extent.height));
  }
  ranks.require_memory(static_cast<double>(extent.cells()) * static_cast<double>(cell_bytes), "The field");
  ranks.together([&] { grid_ = RawGrid(extent, cell_bytes); });
}

Cells Cells::read_npy(const std::filesystem::path& path, Index cell_bytes, const runtime::Ranks& ranks,
                      const std::function<void(double, std::byte*)>& store) {
  std::optional<io::NpyReader> reader;
  ranks.together([&] { reader.emplace(path); });
  Cells cells(reader->extent(), cell_bytes, ranks);
  ranks.together([&] {
    reader->read_reals([&](Index row, Index column, std::span<const double> numbers) {
      if (!cells.own_rows().contains(row, column)) return;
      for (const double number : numbers) store(number, cells.place_of(row, column++));
    });
  });
  return cells;
}

std::byte* Cells::place_of(Index row, Index column) const {
  if (!view().bounds().contains(row, column)) {
    throw InputError(fmt::format("There is no cell at row {}, column {}, in a field {} wide and {} high.",
                                 row, column, view().width(), view().height()));
  }
  return view().row(row) + column * grid_.cell_bytes();
}

void Cells::get(Index row, Index column, std::span<std::byte> cell) const {
  const std::byte* place = place_of(row, column);
  if (own_rows().contains(row, column)) std::memcpy(cell.data(), place, cell.size());
  ranks_.broadcast(cell, ranks_.bands(grid_.extent()).holder(row, column));
}

void Cells::set(Index row, Index column, std::span<const std::byte> cell) {
  std::byte* place = place_of(row, column);
  if (own_rows().contains(row, column)) std::memcpy(place, cell.data(), cell.size());
}

void Cells::relay_rows(std::span<std::byte> state, const RowAction& action) const {
  // The next rank waits for the state, so a failure must wait until it has gone round.
  std::exception_ptr failure;
  ranks_.relay(state, [&] {
    try {
      for (Index row = own_rows().top; row < own_rows().bottom; ++row) action(row, view().row(row));
    } catch (...) {
      failure = std::current_exception();
    }
  });
  ranks_.together([&] {
    if (failure) std::rethrow_exception(failure);
  });
}

void Cells::read_on_first(const RowAction& action) const {
  engine::stream_to_first(ranks_, view(), [&](const Rows& rows) {
    for (Index row = 0; row < rows.extent.height; ++row) action(row, rows.row(row).row(0));
  });
}

void Cells::write_npy(const std::filesystem::path& path,
                      const std::function<double(const std::byte*)>& number_of) const {
  engine::stream_to_first(ranks_, view(), [&](const Rows& rows) {
    io::write_npy(path, rows.extent, [&](Index row, std::span<double> numbers) {
      const std::byte* cells = rows.row(row).row(0);
      for (Index column = 0; column < rows.extent.width; ++column)
        numbers[column] = number_of(cells + column * rows.cell_bytes);
    });
  });
}

}  // namespace scree::stencil::detail
