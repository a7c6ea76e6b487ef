// A rule's arrays, as one field whose cells have a member for each.
#pragma once

#include "python/native/arrays.hpp"
#include "scree/stencil/cells.hpp"
#include "scree/stencil/members.hpp"

namespace scree::python {

class Fields {
 public:
  // The arrays are of one shape, with any strides, and must outlive this. There may be none.
  Fields(const std::vector<py::array>& arrays, const std::vector<Index>& offsets, Index cell_bytes);

  const stencil::detail::Shape& shape() const { return shape_; }
  std::span<const stencil::detail::Member> members() const { return members_; }
  Index cell_bytes() const { return cell_bytes_; }

  // A lone array whose rows lie together is used where it is, in one process. Others are copied.
  stencil::detail::Cells to_cells(runtime::Session& session);
  bool is_wrapped() const { return is_wrapped_; }
  void take_back(runtime::Session& session, const stencil::detail::Cells& cells) const;

  bool may_have_changed = false;  // if the run fails now

 private:
  void copy(runtime::Session& session, const engine::DistributedView& grid, bool to_grid) const;

  stencil::detail::Shape shape_;
  std::vector<stencil::detail::Member> members_;
  std::vector<stencil::detail::Piece> arrays_;
  Index cell_bytes_;
  bool is_wrapped_ = false;
};

}  // namespace scree::python
