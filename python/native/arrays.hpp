// Between NumPy's arrays and the library's grids. The package has checked each array's type and layout.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include "scree/engine/distributed_grid.hpp"
#include "scree/io/picture.hpp"

namespace scree::python {

namespace py = pybind11;

// Of a contiguous array. A solid's rows count on through its layers.
RawView view_of(const py::array& cells);

// The array keeps `owner`, and shares the memory that `cells` has in it.
template <class Owner>
py::array array_in(std::unique_ptr<Owner> owner, RawView cells, const py::dtype& type) {
  const py::capsule keeper(owner.get(), [](void* kept) { delete static_cast<Owner*>(kept); });
  static_cast<void>(owner.release());
  return {type,
          {cells.height(), cells.width()},
          {cells.pitch() * cells.cell_bytes(), cells.cell_bytes()},
          cells.row(0),
          keeper};
}

// As unsigned integers, with no copy. This rank must have the grid whole.
template <class AnyGrid>
py::array unsigned_array_of(AnyGrid grid) {
  const RawView cells = grid.view();
  return array_in(std::make_unique<AnyGrid>(std::move(grid)), cells,
                  py::dtype("u" + std::to_string(cells.cell_bytes())));
}

// A copy that each rank has whole.
engine::DistributedGrid gathered(const engine::DistributedView& grid);

// As rows of pixels of four bytes.
py::array array_of(const io::Picture& picture);

}  // namespace scree::python
