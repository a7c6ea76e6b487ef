// A rule's arrays, as one field whose cells have a member for each.
#pragma once

#include "python/native/arrays.hpp"
#include "scree/stencil/cells.hpp"
#include "scree/stencil/form.hpp"

namespace scree::python {

class Fields {
 public:
  // The arrays are of one shape, with any strides, and must outlive this. There may be none.
  Fields(const std::vector<py::array>& arrays, const std::vector<Index>& offsets, Index cell_bytes);

  const stencil::detail::Shape& shape() const { return shape_; }
  std::span<const stencil::detail::Member> members() const { return members_; }
  Index cell_bytes() const { return cell_bytes_; }

  // A lone array whose rows lie together is used where it is, in one process. Others are copied.
  // `spare` is a copy from an earlier call, whose memory may serve again.
  stencil::detail::Cells to_cells(runtime::Session& session, const stencil::detail::CellForm& cell,
                                  std::optional<stencil::detail::Cells> spare = {});
  bool is_wrapped() const { return is_wrapped_; }
  // Returns the copy, if it is small enough to keep as a spare.
  std::optional<stencil::detail::Cells> take_back(runtime::Session& session,
                                                  const stencil::detail::CellForm& cell,
                                                  stencil::detail::Cells cells) const;

  bool may_have_changed = false;  // if the run fails now

 private:
  void copy(runtime::Session& session, const stencil::detail::CellForm& cell,
            const engine::DistributedView& grid, bool to_grid) const;

  stencil::detail::Shape shape_;
  std::vector<stencil::detail::Member> members_;
  std::vector<stencil::detail::Piece> arrays_;
  Index cell_bytes_;
  bool is_wrapped_ = false;
};

}  // namespace scree::python
