// All that is random in a chain: a function of the seed and the chain's number alone.
#pragma once

#include "codelets/avalanche/pile.hpp"

namespace scree::avalanche {

struct Stream {
  std::uint64_t seed = 0;
  std::uint32_t chain = 0;
};

// Where the chain's grain of that number falls.
Site draw_site(Stream stream, Index grain, Extent cells) noexcept;

constexpr Index scratch_words(Extent cells) { return (cells.width + 2) * (cells.height + 2); }

// Every recurrent configuration is equally likely.
void draw_recurrent(Stream stream, Layout layout, Block* pile, std::uint32_t* scratch) noexcept;

}  // namespace scree::avalanche
