#include "python/native/arrays.hpp"

namespace scree::python {

RawView view_of(const py::array& cells) {
  const Index width = cells.shape(cells.ndim() - 1);
  return {const_cast<void*>(cells.data()), {width, cells.size() / width}, width, cells.itemsize()};
}

engine::DistributedGrid gathered(const engine::DistributedView& grid) {
  const Index cell_bytes = grid.view().cell_bytes();
  const Index bytes = grid.extent().cells() * cell_bytes;
  grid.ranks().require_memory(static_cast<double>(bytes) * static_cast<double>(grid.ranks().count()),
                              "A copy of the result on every rank");
  engine::DistributedGrid whole(grid.extent(), cell_bytes);
  whole.copy_from(grid);
  return whole;
}

py::array array_of(const io::Picture& picture) {
  const auto [width, height] = picture.extent;
  py::array bytes(py::dtype("u1"), {height, width, Index{sizeof(io::Pixel)}});
  const View<io::Pixel> pixels(reinterpret_cast<io::Pixel*>(bytes.mutable_data()), picture.extent);
  for (Index row = 0; row < height; ++row) picture.paint_row(row, std::span(pixels.row(row), width));
  return bytes;
}

}  // namespace scree::python
