// Heat spreads from a hot square in a plate whose surroundings stay at 20 degrees.
#include <cstdio>
#include <scree/stencil.hpp>

struct Heat {
  using Cell = double;
  static constexpr int kRadius = 1;
  double rate;

  Cell operator()(auto at) const {
    return at(0, 0) + rate * (at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1) - 4 * at(0, 0));
  }
};

int main() try {
  scree::stencil::Field<double> plate({400, 300}, [](auto row, auto column) {
    return row >= 20 && row < 60 && column >= 180 && column < 220 ? 100.0 : 20.0;
  });
  scree::stencil::run(plate, Heat{.rate = 0.2}, {.steps = 1000, .outside = 20});

  const double middle = plate.get(40, 200);
  const double mean = plate.reduce(0.0) / (400 * 300);
  plate.write_npy("heat.npy");
  if (plate.ranks().is_first()) std::printf("middle %.6f, mean %.6f\n", middle, mean);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
