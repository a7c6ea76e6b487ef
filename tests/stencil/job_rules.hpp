// Rules that between them use all that a rule can be given, in two and three dimensions, with rings in a
// device's shared memory and outside it. All are lopsided, so that a mirrored neighbourhood shows.
#pragma once

#include "scree/stencil/attributes.hpp"
#include "tests/support/random.hpp"

namespace scree::test {

// A padded struct of each kind of member, and read-only cells that are one too.
struct Weather {
  struct Cell {
    float warmth;
    std::uint16_t drops;
    double wind;
    bool operator==(const Cell&) const = default;
  };
  struct ReadOnly {
    float height;
    std::uint8_t trees;
  };
  static constexpr int kRadius = 2;
  static constexpr int kDimensions = 2;
  static constexpr bool kVariesInTime = true;

  SCREE_HOST_DEVICE Cell operator()(auto at, auto map) const {
    const Index where = 3 * at.row() + 5 * at.column() + at.step() % 1000 + at.layer();
    return {0.5F * at(-2, 1).warmth + 0.25F * at(0, -2).warmth + map(1, -2).height,
            static_cast<std::uint16_t>(at(2, 2).drops + where + map(-2, 0).trees),
            0.5 * at(1, 0).wind + at.random() - 0.25 * at.random(-7)};
  }
  SCREE_HOST_DEVICE double residual(Cell old, Cell next) const { return 0.25 * next.drops - old.drops; }
  static constexpr const char* kOpenCl = R"(
    typedef struct { float warmth; ushort drops; double wind; } Cell;
    typedef struct { float height; uchar trees; } ReadOnly;
    Cell next(Rule rule, Neighbourhood at, Neighbourhood map) {
      const long where = 3 * at.row() + 5 * at.column() + at.step() % 1000 + at . layer ( );
      const Cell cell = {0.5f * at(-2, 1).warmth + 0.25f * at(0, -2).warmth + map(1, -2).height,
                         at(2, 2).drops + where + map(-2, 0).trees,
                         0.5 * at(1, 0).wind + at.random() - 0.25 * at.random(-7)};
      return cell;
    }
    double residual(Rule rule, Cell old, Cell next) { return 0.25 * next.drops - old.drops; })";

  static Cell any_cell(Random& random) {
    return {static_cast<float>(random.real(1, 2)), static_cast<std::uint16_t>(random.between(0, 65535)),
            random.real(1, 2)};
  }
  static ReadOnly any_map(Random& random) {
    return {static_cast<float>(random.real(0, 1)), static_cast<std::uint8_t>(random.between(0, 255))};
  }
  static Cell plus(Cell a, Cell b) {
    return {a.warmth + b.warmth, static_cast<std::uint16_t>(a.drops + b.drops), a.wind + b.wind};
  }
};

struct Plume {
  using Cell = double;
  using ReadOnly = float;
  static constexpr int kRadius = 1;
  static constexpr int kDimensions = 3;
  static constexpr bool kVariesInTime = true;

  SCREE_HOST_DEVICE Cell operator()(auto at, auto map) const {
    const Index where = (at.layer() + 3 * at.row() + 7 * at.column() + at.step()) % 16;
    return 0.3 * at(-1, 1, 0) + 0.2 * at(1, -1, -1) + 0.1 * at(0, 0, 1) + map(1, 1, -1) * at.random(3) +
           map(-1, -1, 1) * static_cast<double>(where);
  }
  SCREE_HOST_DEVICE double residual(Cell old, Cell next) const { return static_cast<int>(64 * (next - old)); }
  static constexpr const char* kOpenCl = R"(
    typedef double Cell;
    typedef float ReadOnly;
    Cell next(Rule rule, Neighbourhood at, Neighbourhood map) {
      const long where = (at.layer() + 3 * at.row() + 7 * at.column() + at.step()) % 16;
      return 0.3 * at(-1, 1, 0) + 0.2 * at(1, -1, -1) + 0.1 * at(0, 0, 1) + map(1, 1, -1) * at.random(3) +
             map(-1, -1, 1) * (double)where;
    }
    double residual(Rule rule, Cell old, Cell next) { return (int)(64 * (next - old)); })";

  static Cell any_cell(Random& random) { return random.real(1, 2); }
  static ReadOnly any_map(Random& random) { return static_cast<float>(random.real(0, 1)); }
  static Cell plus(Cell a, Cell b) { return a + b; }
};

// High ground spreads through a solid, and comes to rest. Most tiles sleep.
struct Seep {
  struct Cell {
    std::int32_t level;
    bool is_wet;
    bool operator==(const Cell&) const = default;
  };
  static constexpr int kRadius = 3;
  static constexpr int kDimensions = 3;
  static constexpr bool kVariesInTime = false;

  SCREE_HOST_DEVICE Cell operator()(auto at) const {
    const int ahead = at(-3, 2, 1).level > at(2, -3, 3).level ? at(-3, 2, 1).level : at(2, -3, 3).level;
    const int best = at(3, 3, -3).level > ahead ? at(3, 3, -3).level : ahead;
    return best - 1 > at(0, 0, 0).level ? Cell{best - 1, true} : at(0, 0, 0);
  }
  SCREE_HOST_DEVICE double residual(Cell old, Cell next) const { return next.level - old.level; }
  static constexpr const char* kOpenCl = R"(
    typedef struct { int level; uchar is_wet; } Cell;
    Cell next(Rule rule, Neighbourhood at) {
      const Cell raised = {max(max(at(-3, 2, 1).level, at(2, -3, 3).level), at(3, 3, -3).level) - 1, 1};
      return raised.level > at(0, 0, 0).level ? raised : at(0, 0, 0);
    }
    double residual(Rule rule, Cell old, Cell next) { return next.level - old.level; })";

  static Cell any_cell(Random& random) {
    return {static_cast<std::int32_t>(random.one_in(100) ? random.between(1, 9) : 0), random.one_in(3)};
  }
  static Cell plus(Cell a, Cell b) { return {a.level + b.level, a.is_wet || b.is_wet}; }
};

// Sparks fly far, over ground that depends on the place, and burn out.
struct Embers {
  using Cell = std::int16_t;
  static constexpr int kRadius = 20;
  static constexpr int kDimensions = 2;
  static constexpr bool kVariesInTime = false;

  SCREE_HOST_DEVICE Cell operator()(auto at) const {
    const int left = at(-20, 13) + at(7, -20) / 4 - 1 - static_cast<int>((at.row() + at.column()) % 3);
    return static_cast<Cell>(left > 0 && left < 100 ? left : 0);
  }
  SCREE_HOST_DEVICE double residual(Cell /*old*/, Cell next) const { return next + 0.5; }
  static constexpr const char* kOpenCl = R"(
    typedef short Cell;
    Cell next(Rule rule, Neighbourhood at) {
      const int left = at(-20, 13) + at(7, -20) / 4 - 1 - (int)((at.row() + at.column()) % 3);
      return left > 0 && left < 100 ? left : 0;
    }
    double residual(Rule rule, Cell old, Cell next) { return next + 0.5; })";

  static Cell any_cell(Random& random) {
    return static_cast<Cell>(random.one_in(50) ? random.between(1, 20) : 0);
  }
  static Cell plus(Cell a, Cell b) { return static_cast<Cell>(a + b); }
};

}  // namespace scree::test
