#include "python/native/fields.hpp"

#include "scree/runtime/slices.hpp"
#include "scree/stencil/line.hpp"

namespace scree::python {
namespace {

using namespace stencil::detail;  // NOLINT(google-build-using-namespace): this file is about nothing else

void copy_numbers(const std::byte* from, Index from_stride, std::byte* to, Index to_stride, Index count,
                  Index bytes) {
  if (from_stride == bytes && to_stride == bytes) {
    std::memcpy(to, from, count * bytes);
    return;
  }
  visit_unsigned(RawView(nullptr, {}, 0, bytes), [&]<class Number>(View<Number> /*type*/) {
    for (Index i = 0; i < count; ++i) std::memcpy(to + i * to_stride, from + i * from_stride, sizeof(Number));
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

Cells Fields::to_cells(runtime::Session& session, const CellForm& cell, std::optional<Cells> spare) {
  const Piece& first = arrays_.front();
  const Index pencil_bytes = shape_.pencil() * cell_bytes_;
  const Index row_stride = first.strides[shape_.down()];
  is_wrapped_ = arrays_.size() == 1 && !session.ranks().several() && first.strides[kColumns] == cell_bytes_ &&
                first.strides[shape_.across()] == pencil_bytes && row_stride % pencil_bytes == 0 &&
                row_stride >= shape_.grid().width * pencil_bytes &&
                reinterpret_cast<std::uintptr_t>(first.first) % cell_bytes_ == 0;
  if (is_wrapped_) return {shape_, {first.first, shape_.grid(), row_stride / pencil_bytes, pencil_bytes}, {}};
  if (spare && (spare->shape() != shape_ || spare->cell_bytes() != cell_bytes_)) spare.reset();
  Cells cells = spare ? std::move(*spare) : Cells(shape_, cell_bytes_, session.ranks());
  copy(session, cell, cells.grid(), /*to_grid=*/true);
  return cells;
}

std::optional<Cells> Fields::take_back(runtime::Session& session, const CellForm& cell, Cells cells) const {
  constexpr Index kLargestSpare = Index{256} << 20;
  if (is_wrapped_) return {};
  if (session.ranks().several()) {
    copy(session, cell, gathered(cells.grid()), /*to_grid=*/false);
    return {};
  }
  copy(session, cell, cells.grid(), /*to_grid=*/false);
  if (Box::of(shape_.size).cells() * cell_bytes_ > kLargestSpare) return {};
  return cells;
}

// Through a line, since the rule's code converts between its planes and whole cells with vectors.
void Fields::copy(runtime::Session& session, const CellForm& cell, const engine::DistributedView& grid,
                  bool to_grid) const {
  constexpr Index kLineCells = 1024;
  const LineLayout layout(cell, kLineCells, 0);
  const auto copy_run = [&](const Piece& cells, Triple first, std::byte* line) {
    const Index count = std::min(kLineCells, cells.where.high[kColumns] - first[kColumns]);
    if (!to_grid) layout.put(cells.at(first), line, 0, count);
    std::byte* plane = line;
    for (std::size_t i = 0; i < arrays_.size(); ++i) {
      const auto [bytes, stride] = std::pair<Index, Index>(members_[i].bytes, arrays_[i].strides[kColumns]);
      to_grid ? copy_numbers(arrays_[i].at(first), stride, plane, bytes, count, bytes)
              : copy_numbers(plane, bytes, arrays_[i].at(first), stride, count, bytes);
      plane += bytes * layout.pitch();
    }
    if (to_grid) layout.get(cells.at(first), line, 0, count);
  };
  const auto copy_rows = [&](Rect slice) {
    const Rect part = grid.block().clipped({0, slice.top, grid.extent().width, slice.bottom});
    const Piece cells = shape_.piece_of(part, grid.view().window(part));
    const Box& box = cells.where;
    const Buffer line(layout.bytes());
    for (Triple first = box.low; first[kLayers] < box.high[kLayers]; ++first[kLayers]) {
      for (first[kRows] = box.low[kRows]; first[kRows] < box.high[kRows]; ++first[kRows]) {
        for (first[kColumns] = box.low[kColumns]; first[kColumns] < box.high[kColumns];
             first[kColumns] += kLineCells)
          copy_run(cells, first, line.data());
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
