// Solves Poisson's equation, with a load of 1 on the unit square and 0 on its edge, by Jacobi's method.
#include <cstdio>
#include <scree/stencil.hpp>

struct Jacobi {
  using Cell = double;
  static constexpr int kRadius = 1;
  double spacing;

  Cell operator()(auto at) const {
    return (at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1) + spacing * spacing) / 4;
  }
};

int main() try {
  scree::stencil::Field<double> u({255, 255});           // the points inside the edge
  scree::stencil::Reduction change{.tolerance = 1e-12};  // of any cell in a step
  const scree::Index steps = run(u, Jacobi{.spacing = 1.0 / 256}, {.reduction = &change}).steps;

  const double centre = u.get(127, 127);
  u.write_npy("jacobi.npy");
  if (u.ranks().is_first()) std::printf("centre %.7f after %ld steps\n", centre, static_cast<long>(steps));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
