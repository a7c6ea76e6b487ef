// The random choices of a chain, which is one sequence of grains dropped on one pile. They depend only on the
// seed and the chain's number, so any worker makes the same ones.
#pragma once

#include <functional>

#include "codelets/avalanche/pile.hpp"

namespace scree::avalanche {

struct Stream {
  std::uint64_t seed = 0;
  std::uint32_t chain = 0;
};

// The site on which the chain's grain number `grain` falls.
Site draw_site(Stream stream, Index grain, Extent cells) noexcept;

constexpr Index scratch_words(Extent cells) { return (cells.width + 2) * (cells.height + 2); }

// Fills `pile` with a recurrent configuration, drawn uniformly. `scratch` has `scratch_words` words.
void draw_recurrent(Stream stream, Layout layout, Block* pile, std::uint32_t* scratch) noexcept;
// The same, and calls `check_in` now and then, which may throw.
void draw_recurrent(Stream stream, Layout layout, Block* pile, std::uint32_t* scratch,
                    const std::function<void()>& check_in);

}  // namespace scree::avalanche
