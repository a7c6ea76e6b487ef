// Two chemicals react and diffuse on a torus, and a square of one grows into a maze.
#include <cstdio>
#include <scree/stencil.hpp>

struct GrayScott {
  struct Cell {
    double u, v;
  };
  static constexpr int kRadius = 1;
  double feed, kill;

  Cell operator()(auto at) const {
    const auto [u, v] = at(0, 0);
    const double around_u = at(-1, 0).u + at(1, 0).u + at(0, -1).u + at(0, 1).u - 4 * u;
    const double around_v = at(-1, 0).v + at(1, 0).v + at(0, -1).v + at(0, 1).v - 4 * v;
    const double reacted = u * v * v;
    return {u + 0.16 * around_u - reacted + feed * (1 - u),
            v + 0.08 * around_v + reacted - (feed + kill) * v};
  }
};

int main() try {
  using scree::stencil::Field;
  const auto is_seeded = [](auto row, auto column) { return row / 16 == 5 && (column + row / 2) / 24 == 6; };
  Field<double> u({192, 192}, [&](auto row, auto column) { return is_seeded(row, column) ? 0.5 : 1.0; });
  Field<double> v({192, 192}, [&](auto row, auto column) { return is_seeded(row, column) ? 0.25 : 0.0; });
  run(fields(u, v), GrayScott{.feed = 0.035, .kill = 0.06},
      {.steps = 10000, .periodic = {.columns = true, .rows = true}});

  const double mean = v.reduce(0.0) / (192 * 192);
  v.write_npy("gray_scott.npy");
  if (v.ranks().is_first()) std::printf("mean v %.6f\n", mean);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
