// The bit-sliced kernel for any lattice. A cell is its rest, h mod d, in up to three planes, and one bit for
// whether it is toppling. The flat cells are cut into eight strips, one for each bit of a plane's bytes.
#pragma once

#include <numeric>
#include "codelets/lattice/flat.hpp"

namespace scree::sandpile {

// Sweeps keep heights that are at most this so.
constexpr std::uint64_t tallest_in_bits(int degree) { return 2 * degree - 1; }

struct FlatPlanes {
  static constexpr int kRest = 0, kMarks = 3, kFalling = 6, kPlanes = 8;

  constexpr explicit FlatPlanes(const FlatShape& its_shape, std::byte* its_memory = nullptr)
      : shape(its_shape),
        strip(round_up(std::max(shape.reach(), divide_up(shape.count, 8)),
                       std::lcm(kWidestVectorBytes, shape.graph.x.periodic ? shape.pitch : 1))),
        memory(its_memory) {}

  // The two planes of falling grains have a margin on each side. Each plane starts in other sets of the
  // cache.
  constexpr Index start_of(int plane) const {
    constexpr Index kStagger = 5 * kWidestVectorBytes;
    return kStagger + plane * (strip + kStagger) +
           (plane < kFalling ? 0 : 2 * (plane - kFalling) + 1) * shape.reach();
  }
  constexpr Index bytes() const { return start_of(kPlanes); }
  // Enough for any smaller shape too, whose strips may be rounded up further.
  static constexpr Index most_bytes(const FlatShape& shape) {
    return FlatPlanes(shape).bytes() + shape.pitch * kPlanes * 8;
  }

  FlatShape shape;
  Index strip;        // of whole rows if their ends are joined, so that one byte joins eight
  std::byte* memory;  // `bytes` long, on a 64-byte boundary, and zero at first
};

// Sets the cells from `first` on, and their marks too unless those are null. If a height is over
// `tallest_in_bits`, it returns false and leaves garbage there.
bool slice_run(const FlatPlanes& planes, Index first, std::span<const std::uint8_t> heights,
               const std::uint8_t* marks) noexcept;
void unslice_run(const FlatPlanes& planes, Index first, std::span<std::uint8_t> heights) noexcept;

// A lazy call ends once all is stable.
SweepResult sweep_flat_bits(const FlatPlanes& planes, Index sweeps, bool lazy) noexcept;

}  // namespace scree::sandpile
