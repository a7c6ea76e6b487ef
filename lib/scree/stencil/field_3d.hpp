// A solid grid of a user's cells, in layers of rows. field_base.hpp has the rest of its calls.
#pragma once

#include "scree/stencil/field_base.hpp"

namespace scree::stencil {

template <class Cell>
class Field3D : public detail::FieldBase<Cell> {
  using Base = detail::FieldBase<Cell>;

 public:
  // Both throw InputError for a bad size, or too little memory. `cell_at(layer, row, column)` is called only
  // for this rank's block.
  template <std::invocable<Index, Index, Index> CellAt>
  Field3D(Extent3D extent, const CellAt& cell_at, const runtime::Ranks& ranks = runtime::Ranks::launched())
      : Base(shape_of(extent), cell_at, ranks) {}
  explicit Field3D(Extent3D extent, const Cell& everywhere = {},
                   const runtime::Ranks& ranks = runtime::Ranks::launched())
      : Field3D(
            extent, [&everywhere](Index /*layer*/, Index /*row*/, Index /*column*/) { return everywhere; },
            ranks) {}

  // In the caller's memory, with no copy and no gaps. That must outlive the field, which belongs to this
  // process alone.
  static Field3D wrap(Cell* cells, Extent3D extent) {
    const detail::Shape shape = shape_of(extent);
    return Field3D(detail::Cells(
        shape, RawView(cells, shape.grid(), extent.height, extent.width * Index{sizeof(Cell)}), {}));
  }

  // From a (layers, rows, columns) array of finite numbers. `cell_of` gets each as a double.
  template <std::invocable<double> CellOf = std::identity>
  static Field3D read_npy(const std::filesystem::path& path, const CellOf& cell_of = {},
                          const runtime::Ranks& ranks = runtime::Ranks::launched()) {
    return Field3D(Base::cells_in_npy(path, 3, cell_of, ranks));
  }

  Extent3D extent() const {
    const auto [width, height, layers] = this->cells().shape().size;
    return {width, height, layers};
  }

  // These throw InputError for a place that is not in the field. Every rank gets the cell.
  Cell get(Index layer, Index row, Index column) const { return this->get_at({layer, row, column}); }
  void set(Index layer, Index row, Index column, const Cell& cell) {
    this->set_at({layer, row, column}, cell);
  }

  // Calls `action(layer, row, its cells)` for each row in reading order, on the first rank alone.
  void read_rows(const std::function<void(Index, Index, std::span<const Cell>)>& action) const {
    this->cells().read_on_first([&, size = extent()](Index row, const std::byte* cells) {
      action(row / size.height, row % size.height, Base::as_cells(cells, size.width));
    });
  }

 private:
  explicit Field3D(detail::Cells cells) : Base(std::move(cells)) {}

  static detail::Shape shape_of(Extent3D extent) { return {detail::triple_of(extent), 3}; }
};

}  // namespace scree::stencil
