// Rules as users write them.
#pragma once

#include "scree/geometry/rect.hpp"

namespace scree::bench {

// Uneven everywhere, so that no tile sleeps.
inline double texture(Index row, Index column) {
  return 1 + static_cast<double>((row * 31 + column * 17) % 13) / 13;
}

struct Heat {
  using Cell = double;
  static constexpr int kRadius = 1;
  double rate = 0.2;

  Cell operator()(auto at) const {
    return at(0, 0) + rate * (at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1) - 4 * at(0, 0));
  }
};

struct SolidHeat {
  using Cell = double;
  static constexpr int kRadius = 1;
  double rate = 0.1;

  Cell operator()(auto at) const {
    const double around =
        at(-1, 0, 0) + at(1, 0, 0) + at(0, -1, 0) + at(0, 1, 0) + at(0, 0, -1) + at(0, 0, 1);
    return at(0, 0, 0) + rate * (around - 6 * at(0, 0, 0));
  }
};

struct GrayScott {
  struct Cell {
    double u, v;
  };
  static constexpr int kRadius = 1;

  Cell operator()(auto at) const {
    const auto [u, v] = at(0, 0);
    const double around_u = at(-1, 0).u + at(1, 0).u + at(0, -1).u + at(0, 1).u - 4 * u;
    const double around_v = at(-1, 0).v + at(1, 0).v + at(0, -1).v + at(0, 1).v - 4 * v;
    const double reacted = u * v * v;
    return {u + 0.16 * around_u - reacted + 0.035 * (1 - u), v + 0.08 * around_v + reacted - 0.095 * v};
  }
};

// Eighth order in space.
struct Acoustic {
  struct Cell {
    float now, past;
  };
  using ReadOnly = float;
  static constexpr int kRadius = 4;

  Cell operator()(auto at, auto speed) const {
    const auto [now, past] = at(0, 0);
    const auto ring = [&](int k) { return at(-k, 0).now + at(k, 0).now + at(0, -k).now + at(0, k).now; };
    const float curvature =
        -5.694444F * now + 1.6F * ring(1) - 0.2F * ring(2) + 0.0253968F * ring(3) - 0.00178571F * ring(4);
    return {2 * now - past + speed(0, 0) * curvature, now};
  }
};

}  // namespace scree::bench
