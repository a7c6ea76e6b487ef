// What differs between processors in the bit-sliced kernel.
#pragma once

#include "codelets/sandpile/bits.hpp"

namespace scree::sandpile {

// Whether this processor gets the layout of bit_layout.hpp.
bool uses_panels() noexcept;

// The part of `bit_planes_bytes` that this processor uses, in either order.
Index used_plane_bytes(Extent extent, bool with_sinks) noexcept;

// For panels. Each gives the same results.
enum class Adder {
  fewest,  // the fewest instructions
  mixed,   // AMD's cores issue ternary logic at half the rate of binary, so some is traded for that
};

SweepResult sweep_bits(const BitPlanes& planes, const SweepJob& job, Adder adder) noexcept;

}  // namespace scree::sandpile
