// Conway's Game of Life on a torus. The R-pentomino's five cells become 116 in 1103 generations.
#include <cstdio>
#include <scree/stencil.hpp>

struct Life {
  using Cell = std::uint8_t;
  static constexpr int kRadius = 1;

  Cell operator()(auto at) const {
    const Cell neighbours =
        at(-1, -1) + at(-1, 0) + at(-1, 1) + at(0, -1) + at(0, 1) + at(1, -1) + at(1, 0) + at(1, 1);
    return (neighbours | at(0, 0)) == 3;  // three of them, or two and itself
  }
};

int main() try {
  scree::stencil::Field<Life::Cell> world({1024, 1024});
  for (const auto& [row, column] : {std::pair{0, 1}, {0, 2}, {1, 0}, {1, 1}, {2, 1}})
    world.set(row, column, 1);
  scree::stencil::run(world, Life(), {.steps = 1103, .periodic = {.columns = true, .rows = true}});

  const int population = world.reduce(0);
  if (world.ranks().is_first()) std::printf("population %d\n", population);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
