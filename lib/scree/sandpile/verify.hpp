// A second opinion on a result, from plain code that shares nothing with the kernels or the head start.
#pragma once

#include <string>

#include "scree/geometry/view.hpp"
#include "scree/sandpile/domain.hpp"

namespace scree::sandpile {

// Sums of an odometer can pass 64 bits.
__extension__ using Topplings = unsigned __int128;

Topplings total_topplings(View<const std::uint64_t> odometer, const runtime::Ranks& ranks = {});

// Checks that `result` is `start` after the odometer's topplings, that it is stable if it should be, and that
// no toppling was one too many. Throws std::runtime_error, naming a cell, if not.
void verify(RawView start, RawView result, View<const std::uint64_t> odometer, bool should_be_stable,
            const runtime::Ranks& ranks = {}, const Domain& domain = {});

}  // namespace scree::sandpile
