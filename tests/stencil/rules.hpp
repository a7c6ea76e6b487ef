// Rules that between them have floating, narrow and padded cells, parameters, and radii from 0 to 3.
#pragma once

#include "scree/stencil/form_of.hpp"
#include "tests/support/random.hpp"

namespace scree::test {

// Lopsided, so that a mirrored neighbourhood shows; and full of products that a fused multiply-add would
// change.
struct Drift {
  using Cell = double;
  static constexpr int kRadius = 1;
  double rate = 0.3;

  SCREE_HOST_DEVICE Cell operator()(auto at) const {
    return 0.4 * at(0, 0) + rate * at(-1, 0) + 0.1 * at(0, 1) + 0.2 * at(1, -1);
  }
  static constexpr const char* kOpenCl = R"(
    typedef double Cell;
    typedef struct { double rate; } Rule;
    Cell next(Rule rule, Neighbourhood at) {
      return 0.4 * at(0, 0) + rule.rate * at(-1, 0) + 0.1 * at(0, 1) + 0.2 * at(1, -1);
    })";

  static Cell any_cell(Random& random) { return random.real(1, 2); }
};

// High ground spreads, losing one with each leap, and so comes to rest.
struct Flood {
  struct Cell {
    std::uint8_t leaps;
    std::int32_t level;
    bool operator==(const Cell&) const = default;
  };
  static constexpr int kRadius = 3;

  SCREE_HOST_DEVICE Cell operator()(auto at) const {
    const Cell ahead = at(-3, 2).level > at(1, -3).level ? at(-3, 2) : at(1, -3);
    const Cell best = at(3, 3).level > ahead.level ? at(3, 3) : ahead;
    if (best.level - 1 <= at(0, 0).level) return at(0, 0);
    return {static_cast<std::uint8_t>(best.leaps + 1), best.level - 1};
  }
  static constexpr const char* kOpenCl = R"(
    typedef struct { uchar leaps; int level; } Cell;
    Cell next(Rule rule, Neighbourhood at) {
      const Cell ahead = at(-3, 2).level > at(1, -3).level ? at(-3, 2) : at(1, -3);
      const Cell best = at(3, 3).level > ahead.level ? at(3, 3) : ahead;
      const Cell raised = {best.leaps + 1, best.level - 1};
      return best.level - 1 <= at(0, 0).level ? at(0, 0) : raised;
    })";

  static Cell any_cell(Random& random) {
    return {0, static_cast<std::int32_t>(random.one_in(300) ? random.between(1, 40) : 0)};
  }
};

// Sparks fly down and to the left, and burn out. Most tiles sleep, and are woken again.
struct Sparks {
  using Cell = std::uint8_t;
  static constexpr int kRadius = 2;

  SCREE_HOST_DEVICE Cell operator()(auto at) const { return at(-1, 2) > 0 ? at(-1, 2) - 1 : 0; }

  static Cell any_cell(Random& random) { return random.one_in(400) ? random.between(1, 60) : 0; }
};

// Its cells are three bytes long, and it reads no neighbour.
struct Countdown {
  struct Cell {
    std::uint8_t first, second, third;
    bool operator==(const Cell&) const = default;
  };
  static constexpr int kRadius = 0;

  SCREE_HOST_DEVICE Cell operator()(auto at) const {
    return {at(0, 0).second, at(0, 0).third, static_cast<std::uint8_t>(at(0, 0).third / 2)};
  }

  static Cell any_cell(Random& random) { return {1, 2, static_cast<std::uint8_t>(random.between(0, 255))}; }
};

// Reads as far to the right as each cell says.
struct Chase {
  using Cell = std::int16_t;
  static constexpr int kRadius = 1;

  SCREE_HOST_DEVICE Cell operator()(auto at) const { return at(0, at(0, 0)); }
  static constexpr const char* kOpenCl =
      "typedef short Cell; Cell next(Rule rule, Neighbourhood at) { return at(0, at(0, 0)); }";
};

}  // namespace scree::test
