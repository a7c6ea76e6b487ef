// The Ising model on a torus, below its critical temperature, by Metropolis's method.
#include <cmath>
#include <cstdio>
#include <scree/stencil.hpp>

// Neighbours must not flip at once, so a step takes one colour of the chessboard.
struct Ising {
  using Cell = int;  // 1 or -1
  static constexpr int kRadius = 1;
  double chance_of_4;  // of a flip that costs that much energy

  Cell operator()(auto at) const {
    const int cost = 2 * at(0, 0) * (at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1));
    const double chance = cost <= 0 ? 1 : cost == 4 ? chance_of_4 : chance_of_4 * chance_of_4;
    const bool has_turn = (at.row() + at.column() + at.step()) % 2 == 0;
    return has_turn && at.random() < chance ? -at(0, 0) : at(0, 0);
  }
};

int main() try {
  constexpr double kTemperature = 2;
  constexpr int kSamples = 100;
  scree::stencil::Field<int> spins({256, 256}, 1);
  scree::runtime::Session session({.ranks = spins.ranks()});
  scree::stencil::Simulation simulation(session, spins, Ising{std::exp(-4 / kTemperature)},
                                        {.periodic = {.columns = true, .rows = true}, .seed = 1});
  simulation.advance(400);
  double sum = 0;
  for (int sample = 0; sample < kSamples; ++sample) {
    simulation.advance(40);
    sum += spins.reduce(0);
  }

  spins.write_npy("ising.npy");
  if (spins.ranks().is_first()) std::printf("magnetisation %.5f\n", sum / kSamples / (256 * 256));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
