// The memory layout of a stable pile: two bits a cell, in square blocks. Cells are coloured like a
// chessboard, and a block stores the two colours apart.
#pragma once

#include <array>

#include "scree/geometry/view.hpp"

namespace scree::avalanche {

struct Site {
  Index row = 0;
  Index column = 0;

  constexpr Index colour() const { return (row + column) % 2; }
  bool operator==(const Site&) const = default;
};

inline constexpr Index kBlockSide = 32;

// A bit for each of a block's cells of one colour. Two rows have one such cell in each column, so they share
// a word, whose bits are the columns.
struct alignas(64) Plane {
  static constexpr Index kWords = kBlockSide / 2;

  static constexpr Index word_of(Site site) { return site.row % kBlockSide / 2; }
  static constexpr std::uint32_t bit_of(Site site) { return std::uint32_t{1} << site.column % kBlockSide; }

  bool has(Site site) const { return (words[word_of(site)] & bit_of(site)) != 0; }
  void flip(Site site) { words[word_of(site)] ^= bit_of(site); }

  std::array<std::uint32_t, kWords> words;
};

using Colours = std::array<Plane, 2>;

// The low and the high bit of each height. Where a block overhangs the grid's edge, the bits are arbitrary.
struct Block {
  int height(Site site) const {
    return (low[site.colour()].has(site) ? 1 : 0) + (high[site.colour()].has(site) ? 2 : 0);
  }
  void set_height(Site site, int height) {
    const int change = height ^ this->height(site);
    low[site.colour()].words[Plane::word_of(site)] ^= Plane::bit_of(site) * (change & 1);
    high[site.colour()].words[Plane::word_of(site)] ^= Plane::bit_of(site) * (change >> 1);
  }

  Colours low;
  Colours high;
};

// A pile is an array of blocks, column after column, with a ring of unused blocks round it.
struct Layout {
  static constexpr Index kMostCells = 1'000'000'000;

  constexpr Index rows() const { return divide_up(cells.height, kBlockSide); }
  constexpr Index columns() const { return divide_up(cells.width, kBlockSide); }
  constexpr Index pitch() const { return rows() + 2; }
  constexpr Index blocks() const { return pitch() * (columns() + 2); }

  constexpr Index block_of(Site site) const {
    return (site.column / kBlockSide + 1) * pitch() + site.row / kBlockSide + 1;
  }
  constexpr Site corner_of(Index block) const {
    return {(block % pitch() - 1) * kBlockSide, (block / pitch() - 1) * kBlockSide};
  }

  Extent cells;
};

}  // namespace scree::avalanche
