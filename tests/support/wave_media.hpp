// Membranes and plates of every kind, for property tests.
#pragma once

#include "scree/wave/sheet.hpp"
#include "tests/support/random.hpp"

namespace scree::test {

struct SheetKind {
  wave::Medium medium;
  wave::Edges edges = wave::Edges::supported;
  bool round = false;

  wave::Sheet sheet(Extent intervals, const runtime::Ranks& ranks = {}) const {
    wave::Sheet made(intervals, edges, ranks);
    if (round) made.cut_round();
    return made;
  }
  wave::Weights weights() const { return wave::weights_of(medium, edges); }
};

inline SheetKind random_kind(Random& random) {
  using enum wave::Edges;
  SheetKind kind{.medium = {.damping = random.pick<double>({0, 0.01}),
                            .viscosity = random.pick<double>({0, 0, 0.2}),
                            .is_plate = random.one_in(2),
                            .poisson = random.real(-0.9, 0.5)}};
  kind.medium.c = wave::largest_c(kind.medium) * random.pick<double>({1, random.real(0.02, 1)});
  if (kind.medium.is_plate) kind.edges = random.pick<wave::Edges>({free, free, clamped, clamped, supported});
  kind.round = (!kind.medium.is_plate || kind.edges == clamped) && random.one_in(3);
  return kind;
}

}  // namespace scree::test
