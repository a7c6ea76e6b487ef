// How a row of the lattice, which is periodic and so forms a ring, is packed into words.
#pragma once

#include <cstdint>

#include "scree/geometry/rect.hpp"

namespace scree::percolation {

using Word = std::uint32_t;
inline constexpr Index kWordBits = 32;

// A replica is one independent run of the model. A line of words holds one replica, with site i in bit i % 32
// of word i / 32. Narrow replicas share a word instead, each with a spare bit above it.
class Ring {
 public:
  explicit constexpr Ring(Index width) : width_(width) {}

  constexpr Index width() const { return width_; }
  constexpr Index words() const { return divide_up(width_, kWordBits); }
  constexpr Index replicas_in_line() const { return std::max<Index>(1, kWordBits / (width_ + 1)); }
  constexpr Index sites_in_last_word() const { return width_ - kWordBits * (words() - 1); }

  // The bit position of a replica's first site, within its line.
  constexpr Index first_bit(Index replica) const { return replica % replicas_in_line() * (width_ + 1); }

  // A mask for a line's first word, with the bit of each replica's first site set.
  constexpr Word first_sites() const {
    Word bits = 0;
    for (Index replica = 0; replica < replicas_in_line(); ++replica) bits |= Word{1} << first_bit(replica);
    return bits;
  }
  // A mask for a line's last word, with the bits that hold sites set.
  constexpr Word last_sites() const {
    return first_sites() * (~Word{0} >> (kWordBits - sites_in_last_word()));
  }

 private:
  Index width_;
};

}  // namespace scree::percolation
