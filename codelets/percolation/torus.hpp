// The CPU kernel of directed percolation in 2+1 dimensions. A row of the lattice is a torus: some lines, each
// a ring as ring.hpp describes. Site (i, j) has the parents (i, j), (i + 1, j), (i, j + 1) and (i + 1, j +
// 1).
//
// A row of the grid is line j of all the tori, one after another. A word's random bits are those of
// chance.hpp, with its torus as the line, its place in the torus as the word, and shorter streams.
#pragma once

#include "codelets/percolation/tile.hpp"

namespace scree::percolation {

// Short, since a task that starts with its streams needs a halo of so many lines.
inline constexpr Index kTorusStreamRows = 32;
// The highest bit of a word's place marks the third plane.
inline constexpr Index kMostTorusWords = Index{1} << 31;

// With bonds, a site is wet with 1 - (1 - p)^k for k wet parents. Those are counted as one odd one and up to
// two pairs, so three planes do for four bonds: the first has p, and the other two the chance of a pair.
constexpr double chance_of_pair(double p) { return p * (2 - p); }

struct TorusJob {
  Thresholds thresholds;  // site or bond
  Ring ring{1};
  Index torus_lines = 1;
  View<Word>
      words;  // whole rings across; down, whole tori, or `owned` lines and then a halo that may wrap round
  Index owned = 0;
  Index first_line = 0;
  Index first_torus = 0;
  Index row = 0;  // the number of steps already taken
  Index steps = 0;
  std::byte* workspace = nullptr;
  std::uint64_t* wet_sites = nullptr;  // optional: for each step, the owned ones after it are added here
};

Index torus_workspace_bytes(Ring ring, Index lines) noexcept;

// Advances the owned lines in place. A block of tori stops early once it has no wet site. Returns the steps
// taken, summed over the tori.
Index advance_tori(const TorusJob& job) noexcept;

}  // namespace scree::percolation
