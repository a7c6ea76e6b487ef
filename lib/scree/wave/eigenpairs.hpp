// Some eigenvalues of a large, sparse, symmetric matrix. Only this file's source includes the solver, which
// is slow to compile.
#pragma once

#include <vector>

#include "scree/geometry/rect.hpp"

namespace scree::wave {

// Entries at the same place add up.
struct MatrixEntry {
  int row = 0;
  int column = 0;
  double value = 0;
};

struct Eigenpair {
  double value = 0;
  std::vector<double> vector;
};

// About the `count` that are nearest to `target`, by shifted and inverted Lanczos iteration. A repeated
// eigenvalue may come only once. Throws std::runtime_error if it finds none.
std::vector<Eigenpair> eigenpairs_near(double target, Index count, Index size,
                                       const std::vector<MatrixEntry>& lower_triangle);

}  // namespace scree::wave
