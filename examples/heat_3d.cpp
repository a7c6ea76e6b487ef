// Heat spreads from a hot brick in an insulated block.
#include <cstdio>
#include <scree/stencil.hpp>

struct Heat {
  using Cell = double;
  static constexpr int kRadius = 1;
  double rate;

  Cell operator()(auto at) const {
    const double around =
        at(-1, 0, 0) + at(1, 0, 0) + at(0, -1, 0) + at(0, 1, 0) + at(0, 0, -1) + at(0, 0, 1);
    return at(0, 0, 0) + rate * (around - 6 * at(0, 0, 0));
  }
};

int main() try {
  using namespace scree::stencil;
  Field3D<double> block({96, 64, 48}, [](auto layer, auto row, auto column) {
    return layer < 12 && row >= 8 && row < 32 && column >= 20 && column < 70 ? 100.0 : 20.0;
  });
  run(block, Heat{.rate = 0.125},
      {.steps = 400, .boundaries = Boundaries3D<double>::all(Boundary<double>::mirror())});

  const double middle = block.get(6, 20, 45);
  const double mean = block.reduce(0.0) / (96 * 64 * 48);
  block.write_npy("heat_3d.npy");
  block.write_vtk("heat_3d.vti");
  if (block.ranks().is_first()) std::printf("middle %.6f, mean %.6f\n", middle, mean);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
