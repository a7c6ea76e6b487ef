// The fields that one rule works on.
#pragma once

#include "scree/stencil/field.hpp"
#include "scree/stencil/field_3d.hpp"
#include "scree/stencil/form_of.hpp"

namespace scree::stencil {

// Made by `fields`. It refers to them.
template <int kDimensions, class Written, class Read = detail::CellTypes<>>
struct Fields {
  // Fields that the rule only reads: one of its type ReadOnly, or one for each member of that.
  template <class... Cells>
  Fields<kDimensions, Written, detail::CellTypes<Cells...>> reading(
      const detail::FieldBase<Cells>&... maps) const {
    static_assert(std::same_as<Read, detail::CellTypes<>>,
                  "Give all read-only fields to one call of `reading`.");
    return {{list.written, {&detail::FieldAccess::cells_of(maps)...}}};
  }
  template <class... Cells>
  void reading(const detail::FieldBase<Cells>&&... maps) const = delete;

  const runtime::Ranks& ranks() const { return list.written.front()->ranks(); }

  detail::FieldList list;
};

// Fields that a rule advances: one of its type Cell, or one for each member of that, in their order.
template <class First, class... Cells>
Fields<2, detail::CellTypes<First, Cells...>> fields(Field<First>& first, Field<Cells>&... others) {
  return {{{&detail::FieldAccess::cells_of(first), &detail::FieldAccess::cells_of(others)...}}};
}
template <class First, class... Cells>
Fields<3, detail::CellTypes<First, Cells...>> fields(Field3D<First>& first, Field3D<Cells>&... others) {
  return {{{&detail::FieldAccess::cells_of(first), &detail::FieldAccess::cells_of(others)...}}};
}

}  // namespace scree::stencil
