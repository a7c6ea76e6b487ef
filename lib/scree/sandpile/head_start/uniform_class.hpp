// A dense start settles to the recurrent member of its class, which its texture need not show. The sum of a
// pile and its inverse looks like noise, and ends as the identity. So do many other sums of recurrent piles
// end as a uniform start does, and then that makes the better coarse levels.
#pragma once

#include <optional>

#include "scree/sandpile/domain.hpp"
#include "scree/sandpile/heights.hpp"

namespace scree::sandpile {

// A number of grains that, on every cell, seems to be equivalent to the start. It changes only the time.
std::optional<std::uint64_t> find_uniform_class(runtime::Session& session, RawView start,
                                                const Census& census, const Domain& domain);

}  // namespace scree::sandpile
