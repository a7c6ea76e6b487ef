// The heights that a guessed odometer leads to.
#pragma once

#include <vector>

#include "scree/sandpile/domain.hpp"
#include "scree/sandpile/odometer.hpp"

namespace scree::sandpile {

// The top row stands for the whole odometer of a rectangle: see `march_odometer`.
struct PartlyToppled {
  Heights heights;
  std::vector<std::uint64_t> top_row;
};

enum class Counts {
  natural,
  of_either_sign,  // modulo 2^64, as the start may then be too
};

// Topples each cell as often as `guess` says, less `margin`. A cell left with fewer than no grains is
// untoppled until it has some, since the kernels know no negative heights.
PartlyToppled apply_guess(runtime::Session& session, RawView start, Odometer guess, std::uint64_t margin,
                          Counts kind = Counts::natural, const Domain& domain = {});

}  // namespace scree::sandpile
