// What flat and solid fields have in common. Under MPI each rank holds a block of a field, and every rank
// makes the same calls.
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <new>

#include "scree/stencil/cells.hpp"

namespace scree::stencil {

// One of the arrays of a VTK image.
template <class Cell>
struct VtkArray {
  std::string name;
  std::function<double(const Cell&)> number_of;
};

namespace detail {

struct FieldAccess;

template <class Cell>
class FieldBase {
  static_assert(std::is_trivially_copyable_v<Cell> && alignof(Cell) <= 64,
                "Cells travel as bytes, so Cell must be trivially copyable, and aligned to at most 64.");

 public:
  const runtime::Ranks& ranks() const { return cells_.ranks(); }

  // The steps that all runs have taken it through, which is what `at.step()` gives next.
  Index step() const { return cells_.step; }
  void set_step(Index step) { cells_.set_step(step); }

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

  // As a (rows, columns) or (layers, rows, columns) array of float64, with `number_of(cell)` for each.
  template <class NumberOf = std::identity>
  void write_npy(const std::filesystem::path& path, const NumberOf& number_of = {}) const {
    cells_.write_npy(path, of_bytes(number_of));
  }

  // As a VTK image, for ParaView: a .vti file with a point for each cell.
  void write_vtk(const std::filesystem::path& path, const std::vector<VtkArray<Cell>>& arrays) const {
    std::vector<NamedNumber> named;
    named.reserve(arrays.size());
    for (const VtkArray<Cell>& array : arrays) named.push_back({array.name, of_bytes(array.number_of)});
    cells_.write_vtk(path, named);
  }
  void write_vtk(const std::filesystem::path& path) const requires std::is_arithmetic_v<Cell> {
    write_vtk(path, {{"value", [](const Cell& cell) { return static_cast<double>(cell); }}});
  }

 protected:
  explicit FieldBase(Cells cells) : cells_(std::move(cells)) {}
  // `cell_at(layer, row, column)` is called only for this rank's block.
  template <class CellAt>
  FieldBase(Shape shape, const CellAt& cell_at, const runtime::Ranks& ranks)
      : cells_(shape, sizeof(Cell), ranks) {
    ranks.together([&] {
      const Piece block = cells_.block();
      const auto [low, high] = block.where;
      for (Index layer = low[kLayers]; layer < high[kLayers]; ++layer) {
        for (Index row = low[kRows]; row < high[kRows]; ++row) {
          Cell* cell = reinterpret_cast<Cell*>(block.at({low[kColumns], row, layer}));
          for (Index column = low[kColumns]; column < high[kColumns]; ++column)
            new (cell++) Cell(cell_at(layer, row, column));
        }
      }
    });
  }

  template <class CellOf>
  static Cells cells_in_npy(const std::filesystem::path& path, int dimensions, const CellOf& cell_of,
                            const runtime::Ranks& ranks) {
    static_assert(std::floating_point<Cell> || !std::same_as<CellOf, std::identity>,
                  "Give read_npy a function that makes a Cell of a double.");
    return Cells::read_npy(path, dimensions, sizeof(Cell), ranks,
                           [&](double number, std::byte* cell) { new (cell) Cell(cell_of(number)); });
  }

  Cell get_at(Place place) const {
    std::array<std::byte, sizeof(Cell)> cell{};
    cells_.get(place, cell);
    return std::bit_cast<Cell>(cell);
  }
  void set_at(Place place, const Cell& cell) { cells_.set(place, std::as_bytes(std::span(&cell, 1))); }

  static std::span<const Cell> as_cells(const std::byte* cells, Index count) {
    return {reinterpret_cast<const Cell*>(cells), static_cast<std::size_t>(count)};
  }
  const Cells& cells() const { return cells_; }

 private:
  friend FieldAccess;

  template <class NumberOf>
  static NumberOfCell of_bytes(const NumberOf& number_of) {
    return [&number_of](const std::byte* cell) {
      return static_cast<double>(number_of(*reinterpret_cast<const Cell*>(cell)));
    };
  }

  Cells cells_;
};

struct FieldAccess {
  template <class Cell>
  static Cells& cells_of(FieldBase<Cell>& field) {
    return field.cells_;
  }
  template <class Cell>
  static const Cells& cells_of(const FieldBase<Cell>& field) {
    return field.cells_;
  }
};

}  // namespace detail
}  // namespace scree::stencil
