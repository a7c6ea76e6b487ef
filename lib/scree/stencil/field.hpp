// A grid of a user's cells. Under MPI each rank holds a block of it, and every rank makes the same calls.
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <new>

#include "scree/stencil/cells.hpp"

namespace scree::stencil {

namespace detail {
struct FieldAccess;
}

template <class Cell>
class Field {
  static_assert(std::is_trivially_copyable_v<Cell> && alignof(Cell) <= 64,
                "Cells travel as bytes, so Cell must be trivially copyable, and aligned to at most 64.");

 public:
  // Both throw InputError for a bad size, or too little memory. `cell_at(row, column)` is called only for
  // this rank's block.
  template <std::invocable<Index, Index> CellAt>
  Field(Extent extent, const CellAt& cell_at, const runtime::Ranks& ranks = runtime::Ranks::launched())
      : cells_(extent, sizeof(Cell), ranks) {
    const View<Cell> cells = cells_.grid().view().template as<Cell>();
    ranks.together([&] {
      cells_.grid().for_each_block([&](Rect block) {
        for (Index row = block.top; row < block.bottom; ++row) {
          for (Index column = block.left; column < block.right; ++column)
            new (&cells(row, column)) Cell(cell_at(row, column));
        }
      });
    });
  }
  explicit Field(Extent extent, const Cell& everywhere = {},
                 const runtime::Ranks& ranks = runtime::Ranks::launched())
      : Field(
            extent, [&everywhere](Index /*row*/, Index /*column*/) { return everywhere; }, ranks) {}

  // In the caller's memory, with no copy. That must outlive the field, which belongs to this process alone.
  static Field wrap(View<Cell> cells) { return wrap(cells.extent(), cells, {}); }
  // The same on several ranks. Each gives the memory of the cells that `block_of` names for it.
  static Field wrap(Extent extent, View<Cell> block, const runtime::Ranks& ranks) {
    return Field(detail::Cells(extent, block, ranks));
  }
  static Rect block_of(Extent extent, const runtime::Ranks& ranks) {
    return detail::Cells::block_of(extent, ranks);
  }

  // From a two-dimensional array of finite numbers. `cell_of` gets each as a double.
  template <std::invocable<double> CellOf = std::identity>
  static Field read_npy(const std::filesystem::path& path, const CellOf& cell_of = {},
                        const runtime::Ranks& ranks = runtime::Ranks::launched()) {
    static_assert(std::floating_point<Cell> || !std::same_as<CellOf, std::identity>,
                  "Give read_npy a function that makes a Cell of a double.");
    return Field(detail::Cells::read_npy(path, sizeof(Cell), ranks, [&](double number, std::byte* cell) {
      new (cell) Cell(cell_of(number));
    }));
  }

  Extent extent() const { return cells_.grid().extent(); }
  const runtime::Ranks& ranks() const { return cells_.ranks(); }

  // These throw InputError for a place that is not in the field. Every rank gets the cell.
  Cell get(Index row, Index column) const {
    std::array<std::byte, sizeof(Cell)> cell{};
    cells_.get(row, column, cell);
    return std::bit_cast<Cell>(cell);
  }
  void set(Index row, Index column, const Cell& cell) {
    cells_.set(row, column, std::as_bytes(std::span(&cell, 1)));
  }

  // `value = join(value, cell)` for each cell in reading order, whatever the ranks. Every rank gets the
  // result.
  template <class Value, class Join = std::plus<>>
  Value reduce(Value value, const Join& join = {}) const {
    static_assert(std::is_trivially_copyable_v<Value>, "The value travels between ranks as bytes.");
    cells_.scan(std::as_writable_bytes(std::span(&value, 1)), [&](const std::byte* cells, Index count) {
      for (const Cell& cell : as_cells(cells, count)) value = join(value, cell);
    });
    return value;
  }

  // Calls `action(row, its cells)` for each row from the top, on the first rank alone.
  void read_rows(const std::function<void(Index, std::span<const Cell>)>& action) const {
    cells_.read_on_first(
        [&](Index row, const std::byte* cells) { action(row, as_cells(cells, extent().width)); });
  }

  // As a (rows, columns) array of float64, with `number_of(cell)` for each.
  template <class NumberOf = std::identity>
  void write_npy(const std::filesystem::path& path, const NumberOf& number_of = {}) const {
    cells_.write_npy(path, [&](const std::byte* cell) {
      return static_cast<double>(number_of(*reinterpret_cast<const Cell*>(cell)));
    });
  }

 private:
  friend detail::FieldAccess;

  explicit Field(detail::Cells cells) : cells_(std::move(cells)) {}

  static std::span<const Cell> as_cells(const std::byte* cells, Index count) {
    return {reinterpret_cast<const Cell*>(cells), static_cast<std::size_t>(count)};
  }

  detail::Cells cells_;
};

struct detail::FieldAccess {
  template <class Cell>
  static Cells& cells_of(Field<Cell>& field) {
    return field.cells_;
  }
};

}  // namespace scree::stencil
