// The bit-sliced kernel; its asynchronous order is the chessboard's. A rectangle is sliced into bit planes
// once, and can stay in that form through many calls of `sweep_bits` while parts of it are read and replaced.
#pragma once

#include "codelets/sandpile/sweep.hpp"

namespace scree::sandpile {

inline constexpr std::uint64_t kTallestInBits = 7;

struct BitPlanes {
  std::byte* memory = nullptr;  // `bit_planes_bytes` long, on a 64-byte boundary, and zero at first
  Extent extent;
  Order order = Order::synchronous;
  Index first_colour = 0;
  bool with_sinks = false;  // whether there is a further plane, which `mark_sinks` fills
};

// Enough for the planes of this rectangle, or of any smaller one, on any processor.
constexpr Index bit_planes_bytes(Extent extent, bool /*with_sinks*/ = false) {
  return (extent.width + 2048) * (extent.height + 64);
}

// `slice` copies cells of any size into the part `where` of the planes, and `unslice` copies them out.
// Heights must be at most 7, and in the asynchronous order those of the second colour at most 3; sweeps
// preserve both limits. If a height is over its limit, `slice` returns false and leaves garbage in `where`.
bool slice(const BitPlanes& planes, Rect where, RawView cells) noexcept;
void unslice(const BitPlanes& planes, Rect where, RawView cells) noexcept;

// Records which cells are sinks. Call it once; it does nothing unless the planes are `with_sinks`.
void mark_sinks(const BitPlanes& planes, const Sinks& sinks) noexcept;

// The job's order and first colour must be the planes'. Its workspace and its sinks are not used.
SweepResult sweep_bits(const BitPlanes& planes, const SweepJob& job) noexcept;

}  // namespace scree::sandpile
