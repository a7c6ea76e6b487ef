#include "scree/stencil/cells.hpp"

#include <fmt/format.h>

#include <utility>

#include "scree/geometry/error.hpp"
#include "scree/io/npy.hpp"

namespace scree::stencil::detail {

namespace {

Extent checked(Extent extent, const runtime::Ranks& ranks) {
  constexpr Index kLongestSide = Index{1} << 30;
  if (!ranks.all(ranks.of_first(extent) == extent)) throw InputError("The ranks' fields differ in size.");
  if (Rect::of(extent).empty() || std::max(extent.width, extent.height) > kLongestSide) {
    throw InputError(
        fmt::format("A field's sides must be from 1 to 2^30, not {}x{}.", extent.width, extent.height));
  }
  return extent;
}

Blocks blocks_of(Extent extent, const runtime::Ranks& ranks) {
  return {extent, ranks.in_blocks().rank_grid(extent)};
}

}  // namespace

Cells::Cells(Extent extent, Index cell_bytes, const runtime::Ranks& ranks) : ranks_(ranks) {
  ranks.require_memory(static_cast<double>(checked(extent, ranks).cells()) * static_cast<double>(cell_bytes),
                       "The field");
  ranks.together([&] { storage_ = engine::DistributedGrid(extent, cell_bytes, {ranks.in_blocks()}); });
  grid_ = storage_;
}

Cells::Cells(Extent extent, RawView block, const runtime::Ranks& ranks) : ranks_(ranks) {
  const Rect place = block_of(checked(extent, ranks), ranks);
  ranks.together([&] {
    if (place.empty()) return;
    if (block.extent() != place.extent() || block.pitch() < block.width() || block.row(0) == nullptr) {
      throw InputError(fmt::format("The memory to wrap must hold {}x{} cells, in rows that don't overlap.",
                                   place.width(), place.height()));
    }
  });
  grid_ = {block.placed_at(place, extent), ranks.in_blocks(), blocks_of(extent, ranks), place};
}

Rect Cells::block_of(Extent extent, const runtime::Ranks& ranks) {
  return blocks_of(extent, ranks).of(ranks.rank());
}

Cells Cells::read_npy(const std::filesystem::path& path, Index cell_bytes, const runtime::Ranks& ranks,
                      const std::function<void(double, std::byte*)>& store) {
  std::optional<io::NpyReader> reader;
  ranks.together([&] { reader.emplace(path); });
  Cells cells(reader->extent(), cell_bytes, ranks);
  ranks.together([&] {
    reader->read_reals([&](Index row, Index column, std::span<const double> numbers) {
      for (const double number : numbers) {
        if (std::byte* cell = cells.grid_.find(row, column++)) store(number, cell);
      }
    });
  });
  return cells;
}

void Cells::hand_to(TileHolder* holder) {
  if (TileHolder* before = std::exchange(holder_, holder); before != nullptr && before != holder)
    before->release();
}

const engine::DistributedView& Cells::up_to_date() const {
  if (holder_ != nullptr) holder_->synchronise();
  return grid_;
}

void Cells::check_holds(Index row, Index column) const {
  if (!grid_.view().bounds().contains(row, column)) {
    throw InputError(fmt::format("There is no cell at row {}, column {}, in a field {} wide and {} high.",
                                 row, column, grid_.extent().width, grid_.extent().height));
  }
}

void Cells::get(Index row, Index column, std::span<std::byte> cell) const {
  check_holds(row, column);
  holder_ != nullptr ? holder_->get(row, column, cell) : grid_.get(row, column, cell);
}

void Cells::set(Index row, Index column, std::span<const std::byte> cell) {
  check_holds(row, column);
  hand_to(nullptr);
  if (std::byte* place = grid_.find(row, column)) std::copy(cell.begin(), cell.end(), place);
}

void Cells::scan(std::span<std::byte> state,
                 const std::function<void(const std::byte*, Index)>& action) const {
  engine::scan_on_first({.read = {up_to_date()}, .whole_rows = false},
                        [&](Rect part, std::span<const RawView> grids) {
                          for (Index row = 0; row < part.height(); ++row)
                            action(grids[0].window(part).row(row), part.width());
                        });
  ranks_.broadcast(state);
}

void Cells::read_on_first(const RowAction& action) const {
  up_to_date().stream_to_first([&](const Rows& rows) {
    for (Index row = 0; row < rows.extent.height; ++row) action(row, rows.row(row).row(0));
  });
}

void Cells::write_npy(const std::filesystem::path& path,
                      const std::function<double(const std::byte*)>& number_of) const {
  up_to_date().stream_to_first([&](const Rows& rows) {
    io::write_npy(path, rows.extent, [&](Index row, std::span<double> numbers) {
      const std::byte* cells = rows.row(row).row(0);
      for (Index column = 0; column < rows.extent.width; ++column)
        numbers[column] = number_of(cells + column * rows.cell_bytes);
    });
  });
}

}  // namespace scree::stencil::detail
