// The heights that a guessed odometer leads to.
#pragma once

#include <vector>

#include "scree/sandpile/head_start/folded_start.hpp"
#include "scree/sandpile/odometer.hpp"

namespace scree::sandpile {

// The top row, which is not folded, stands for the whole odometer of a rectangle: see `march_odometer`.
struct PartlyToppled {
  Heights heights;
  std::vector<std::uint64_t> top_row;
};

// Topples each cell as often as `guess` says, less `margin`. A cell left with fewer than no grains is
// untoppled until it has some, since the kernels know no negative heights.
PartlyToppled apply_guess(runtime::Session& session, const FoldedStart& start, const Odometer& guess,
                          std::uint64_t margin, Counts kind = Counts::natural);

}  // namespace scree::sandpile
