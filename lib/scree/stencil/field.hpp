// A flat grid of a user's cells. field_base.hpp has the rest of its calls.
#pragma once

#include "scree/stencil/field_base.hpp"

namespace scree::stencil {

template <class Cell>
class Field : public detail::FieldBase<Cell> {
  using Base = detail::FieldBase<Cell>;

 public:
  // Both throw InputError for a bad size, or too little memory. `cell_at(row, column)` is called only for
  // this rank's block.
  template <std::invocable<Index, Index> CellAt>
  Field(Extent extent, const CellAt& cell_at, const runtime::Ranks& ranks = runtime::Ranks::launched())
      : Base(
            shape_of(extent),
            [&cell_at](Index /*layer*/, Index row, Index column) -> decltype(auto) {
              return cell_at(row, column);
            },
            ranks) {}
  explicit Field(Extent extent, const Cell& everywhere = {},
                 const runtime::Ranks& ranks = runtime::Ranks::launched())
      : Field(
            extent, [&everywhere](Index /*row*/, Index /*column*/) { return everywhere; }, ranks) {}

  // In the caller's memory, with no copy. That must outlive the field, which belongs to this process alone.
  static Field wrap(View<Cell> cells) { return wrap(cells.extent(), cells, {}); }
  // The same on several ranks. Each gives the memory of the cells that `block_of` names for it.
  static Field wrap(Extent extent, View<Cell> block, const runtime::Ranks& ranks) {
    return Field(detail::Cells(shape_of(extent), block, ranks));
  }
  static Rect block_of(Extent extent, const runtime::Ranks& ranks) {
    return detail::Cells::block_of(extent, ranks);
  }

  // From a two-dimensional array of finite numbers. `cell_of` gets each as a double.
  template <std::invocable<double> CellOf = std::identity>
  static Field read_npy(const std::filesystem::path& path, const CellOf& cell_of = {},
                        const runtime::Ranks& ranks = runtime::Ranks::launched()) {
    return Field(Base::cells_in_npy(path, 2, cell_of, ranks));
  }

  Extent extent() const { return this->cells().shape().grid(); }

  // These throw InputError for a place that is not in the field. Every rank gets the cell.
  Cell get(Index row, Index column) const { return this->get_at({row, column}); }
  void set(Index row, Index column, const Cell& cell) { this->set_at({row, column}, cell); }

  // Calls `action(row, its cells)` for each row from the top, on the first rank alone.
  void read_rows(const std::function<void(Index, std::span<const Cell>)>& action) const {
    this->cells().read_on_first(
        [&](Index row, const std::byte* cells) { action(row, Base::as_cells(cells, extent().width)); });
  }

 private:
  explicit Field(detail::Cells cells) : Base(std::move(cells)) {}

  static detail::Shape shape_of(Extent extent) { return {{extent.width, extent.height, 1}, 2}; }
};

}  // namespace scree::stencil
