// One or more fields as the engine's one grid. Several are interleaved in a copy, a member from each.
#pragma once

#include "scree/stencil/cells.hpp"
#include "scree/stencil/form.hpp"

namespace scree::stencil::detail {

class FieldGroup {
 public:
  // The fields must be of one shape. Throws InputError if there is too little memory.
  FieldGroup(std::vector<const Cells*> fields, const CellForm& cell);

  const engine::DistributedView& grid() const { return copy_ ? *copy_ : fields_.front()->grid(); }
  // The fields must be up to date for the first.
  void gather() const { move_members(true); }
  void scatter() const { move_members(false); }
  // The bytes of a cell that belong to that field.
  std::span<const std::byte> part_of(const Cells& field, std::span<const std::byte> cell) const;
  Index version() const;

 private:
  void move_members(bool to_copy) const;

  const std::vector<const Cells*> fields_;
  const CellForm& cell_;
  std::optional<engine::DistributedGrid> copy_;
};

// A halo reaches only the next copy of a periodic grid, so an axis shorter than the radius is repeated.
class RepeatedGrid {
 public:
  RepeatedGrid(const engine::DistributedView& original, const Shape& shape, const Form& form);

  const engine::DistributedView& grid() const { return copies_ ? *copies_ : original_; }
  void fill() const;
  void copy_back() const;

 private:
  const engine::DistributedView& original_;
  std::optional<engine::DistributedGrid> copies_;
};

}  // namespace scree::stencil::detail
