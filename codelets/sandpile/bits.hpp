// The bit-sliced kernel, on the chessboard. A rectangle is sliced into bit planes once, and may stay that way
// through many runs of sweeps while parts of it are read and replaced.
#pragma once

#include "codelets/sandpile/sweep.hpp"

namespace scree::sandpile {

inline constexpr std::uint64_t kTallestInBits = 7;

struct BitPlanes {
  std::byte* memory = nullptr;  // `bit_planes_bytes` long, on a 64-byte boundary, and zero at first
  Extent extent;
  Order order = Order::synchronous;
  Index first_colour = 0;
  bool with_sinks = false;  // a further plane, for `mark_sinks`
};

constexpr Index bit_planes_bytes(Extent extent, bool with_sinks = false) {
  return (round_up(divide_up(extent.height, 8), 2) + 3) *
         ((with_sinks ? 5 : 4) * round_up(extent.width, 2 * kWidestVectorBytes) +
          (with_sinks ? 3 : 2) * kWidestVectorBytes);
}

// Copies cells of any size into `where`. Returns false, with `where` spoilt, if they don't fit: three planes
// hold up to 7, and in the asynchronous order the second colour must be stable. Sweeps keep both true.
bool slice(const BitPlanes& planes, Rect where, RawView cells) noexcept;
void unslice(const BitPlanes& planes, Rect where, RawView cells) noexcept;

// Once, for planes that have room for them.
void mark_sinks(const BitPlanes& planes, const Sinks& sinks) noexcept;

// The job's order and first colour must be the planes'. Its workspace and its sinks are not used.
SweepResult sweep_bits(const BitPlanes& planes, const SweepJob& job) noexcept;

}  // namespace scree::sandpile
