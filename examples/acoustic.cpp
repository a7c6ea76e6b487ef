// A seismic shot: a Ricker wavelet spreads through three layers of rock, and a line of receivers listens.
#include <cmath>
#include <cstdio>
#include <numbers>
#include <scree/stencil.hpp>

using scree::Index;

// Eighth order in space. Sound moves `speed` cells a step, and loses `damping` of its motion.
struct Acoustic {
  struct Cell {
    float now, past;
  };
  struct ReadOnly {
    float speed, damping;
  };
  static constexpr int kRadius = 4;

  Cell operator()(auto at, auto map) const {
    const auto ring = [&](int k) { return at(-k, 0).now + at(k, 0).now + at(0, -k).now + at(0, k).now; };
    const auto [now, past] = at(0, 0);
    const auto [speed, damping] = map(0, 0);
    const float curvature =
        -205.0F / 36 * now + 1.6F * ring(1) - 0.2F * ring(2) + 8.0F / 315 * ring(3) - 1.0F / 560 * ring(4);
    return {now + (1 - damping) * (now - past) + speed * speed * curvature, now};
  }
};

float speed_at(Index row, Index column) { return row < 130 + column / 10 ? 0.3F : row < 240 ? 0.4F : 0.5F; }

// A sponge, 40 cells thick, takes in what would come back from the sides.
float damping_at(Index row, Index column) {
  const auto depth =
      static_cast<float>(std::max<Index>(0, 40 - std::min({row, column, 359 - row, 479 - column})));
  return depth * depth / 16000;
}

Acoustic::Cell ricker(Index step) {
  const double phase = std::pow(std::numbers::pi * static_cast<double>(step - 60) / 45, 2);
  return {static_cast<float>((1 - 2 * phase) * std::exp(-phase)), 0};
}

int main() try {
  using namespace scree::stencil;
  Field<Acoustic::Cell> wave({480, 360});
  const Field<float> speed(wave.extent(), speed_at);
  const Field<float> damping(wave.extent(), damping_at);
  std::vector<Place> line;
  for (Index column = 40; column < 440; column += 2) line.emplace_back(50, column);
  Probes<Acoustic::Cell> receivers(line);

  for (const char* picture : {"acoustic.npy", "acoustic_later.npy"}) {
    run(fields(wave).reading(speed, damping), Acoustic(),
        {.steps = 560, .sources = {{{60, 240}, ricker}}, .probes = &receivers});
    wave.write_npy(picture, [](Acoustic::Cell cell) { return cell.now; });
  }

  if (!wave.ranks().is_first()) return 0;
  receivers.write_npy("acoustic_traces.npy", [](Acoustic::Cell cell) { return cell.now; });
  std::printf("%ld samples from each of %zu receivers\n", static_cast<long>(receivers.steps()), line.size());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
