#include "python/native/fields.hpp"

#include "scree/runtime/slices.hpp"

namespace scree::python {
namespace {

using namespace stencil::detail;  // NOLINT(google-build-using-namespace): this file is about nothing else

// Along the columns; both pieces may have any strides.
void copy_row(const Piece& from, const Piece& to, Triple first, Index count, Index bytes) {
  visit_unsigned(RawView(nullptr, {}, 0, bytes), [&]<class Number>(View<Number> /*type*/) {
    const std::byte* source = from.at(first);
    std::byte* target = to.at(first);
    const Index source_stride = from.strides[kColumns];
    const Index target_stride = to.strides[kColumns];
    for (Index i = 0; i < count; ++i)
      std::memcpy(target + i * target_stride, source + i * source_stride, sizeof(Number));
  });
}

}  // namespace

Fields::Fields(const std::vector<py::array>& arrays, const std::vector<Index>& offsets, Index cell_bytes)
    : cell_bytes_(cell_bytes) {
  for (const py::array& array : arrays) {
    shape_ = {{1, 1, 1}, static_cast<int>(array.ndim())};
    Triple strides{};
    for (int axis = 0; axis < shape_.dimensions; ++axis) {
      shape_.size[axis] = array.shape(shape_.dimensions - 1 - axis);
      strides[axis] = array.strides(shape_.dimensions - 1 - axis);
    }
    arrays_.push_back(
        {Box::of(shape_.size), static_cast<std::byte*>(const_cast<void*>(array.data())), strides});
    const char kind = array.dtype().kind();
    members_.push_back({kind == 'f'   ? Member::real
                        : kind == 'b' ? Member::flag
                                      : Member::integer,
                        static_cast<std::int32_t>(array.itemsize()),
                        static_cast<std::int32_t>(offsets.at(members_.size()))});
  }
}

Cells Fields::to_cells(runtime::Session& session) {
  const Piece& first = arrays_.front();
  const Index pencil_bytes = shape_.pencil() * cell_bytes_;
  const Index row_stride = first.strides[shape_.down()];
  is_wrapped_ = arrays_.size() == 1 && !session.ranks().several() && first.strides[kColumns] == cell_bytes_ &&
                first.strides[shape_.across()] == pencil_bytes && row_stride % pencil_bytes == 0 &&
                row_stride >= shape_.grid().width * pencil_bytes &&
                reinterpret_cast<std::uintptr_t>(first.first) % cell_bytes_ == 0;
  if (is_wrapped_) return {shape_, {first.first, shape_.grid(), row_stride / pencil_bytes, pencil_bytes}, {}};
  Cells cells(shape_, cell_bytes_, session.ranks());
  copy(session, cells.grid(), /*to_grid=*/true);
  return cells;
}

void Fields::take_back(runtime::Session& session, const Cells& cells) const {
  if (is_wrapped_) return;
  session.ranks().several() ? copy(session, gathered(cells.grid()), /*to_grid=*/false)
                            : copy(session, cells.grid(), /*to_grid=*/false);
}

void Fields::copy(runtime::Session& session, const engine::DistributedView& grid, bool to_grid) const {
  const auto copy_rows = [&](Rect slice) {
    const Rect part = grid.block().clipped({0, slice.top, grid.extent().width, slice.bottom});
    const Piece cells = shape_.piece_of(part, grid.view().window(part));
    const Box& box = cells.where;
    for (Triple first = box.low; first[kLayers] < box.high[kLayers]; ++first[kLayers]) {
      for (first[kRows] = box.low[kRows]; first[kRows] < box.high[kRows]; ++first[kRows]) {
        for (std::size_t i = 0; i < arrays_.size(); ++i) {
          const Piece member{box, cells.first + members_[i].offset, cells.strides};
          copy_row(to_grid ? arrays_[i] : member, to_grid ? member : arrays_[i], first, box.length(kColumns),
                   members_[i].bytes);
        }
      }
    }
  };
  // As wide as a row of the grid has cells of the field, since that decides how many slices there are.
  const Rect block = grid.block();
  if (block.empty()) return;
  runtime::for_each_slice(session, "python_fields",
                          {0, block.top, block.width() * shape_.pencil(), block.bottom}, copy_rows);
}

}  // namespace scree::python
