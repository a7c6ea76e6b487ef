// How often each cell toppled. With L the five-point Laplacian, result = start + L odometer.
#pragma once

#include <span>

#include "scree/sandpile/heights.hpp"

namespace scree::sandpile {

using Odometer = engine::DistributedGridOf<std::uint64_t>;

// The whole odometer from its top row, which is all that the kernels count: each row's equation gives the
// next. In floating point that blows up; modulo 2^64 it is exact. Throws std::logic_error unless it comes out
// at the zeros of the bottom sink. The first rank does it all.
Odometer march_odometer(RawView start, RawView result, std::span<const std::uint64_t> top_row,
                        const runtime::Ranks& ranks = {});

}  // namespace scree::sandpile
