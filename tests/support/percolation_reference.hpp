// Percolation's bits and steps, sharing no code with its kernels.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <vector>

#include "scree/percolation/lattice.hpp"
#include "scree/percolation/model.hpp"

namespace scree::test {

using percolation::Word;

struct BitsKey {
  std::uint64_t seed = 0;
  Word line = 0;
  Word word = 0;
  Index row = 0;
  Word plane = 0;
};

inline std::array<Word, 4> plain_philox(const BitsKey& key, Word use) {
  std::array<Word, 4> counter{key.word, key.line, static_cast<Word>(key.row),
                              static_cast<Word>(key.row >> 32) + (key.plane << 16) + (use << 17)};
  std::array<Word, 2> round_key{static_cast<Word>(key.seed), static_cast<Word>(key.seed >> 32)};
  for (int round = 0; round < 10; ++round) {
    const std::uint64_t first = std::uint64_t{0xD2511F53} * counter[0];
    const std::uint64_t second = std::uint64_t{0xCD9E8D57} * counter[2];
    counter = {static_cast<Word>(second >> 32) ^ counter[1] ^ round_key[0], static_cast<Word>(second),
               static_cast<Word>(first >> 32) ^ counter[3] ^ round_key[1], static_cast<Word>(first)};
    round_key = {round_key[0] + 0x9E3779B9, round_key[1] + 0xBB67AE85};
  }
  return counter;
}

inline Word xoshiro128_plus_plus(std::array<Word, 4>& s) {
  const auto [a, b, c, d] = s;
  s = {a ^ b ^ d, a ^ b ^ c, a ^ c ^ b << 9, std::rotl(b ^ d, 11)};
  return a + std::rotl(a + d, 7);
}

// `count` binary digits of p, from the `first` after the point.
inline Word digits_of(double p, int first, int count) {
  const long double shifted = std::ldexp(static_cast<long double>(p), first - 1);
  return static_cast<Word>(std::ldexp(shifted - std::floor(shifted), count));
}

// The recipe in chance.hpp, a site at a time. Counts how often each later stage was needed.
struct Recipe {
  Word word(const BitsKey& key) {
    if (p == 1) return ~Word{0};
    int length = 0;
    while (length <= 6 && std::fmod(std::ldexp(p, length), 1) != 0) ++length;
    auto state =
        plain_philox({key.seed, key.line, key.word, key.row / stream_rows * stream_rows, key.plane}, 0);
    std::vector<Word> draws(length > 6 ? 8 : length);
    for (Index row = 0; row <= key.row % stream_rows; ++row) {
      for (Word& draw : draws) draw = xoshiro128_plus_plus(state);
    }
    Word bits = 0;
    std::array<int, 2> undecided{};
    for (Word site = 0; site < 32; ++site) {
      const int digits = std::min(length, 6);
      int i = 1;
      while (i <= digits && (draws[digits - i] >> site & 1) == 0) ++i;
      if (i <= digits || length <= 6) {
        bits |= digits_of(p, i, 1) << site;
      } else if (const int turn = undecided[site / 16]++; turn >= 2) {
        ++left_over;
        bits |= Word{by_philox(key, site, 7)} << site;
      } else if (const Word half = draws[6 + turn] >> site / 16 * 16 & 0xffff; half != digits_of(p, 7, 16)) {
        bits |= Word{half < digits_of(p, 7, 16)} << site;
      } else {
        ++ties;
        bits |= Word{by_philox(key, site, 23)} << site;
      }
    }
    return bits;
  }

  bool by_philox(const BitsKey& key, Word site, int first_digit) const {
    return plain_philox(key, 32 + site)[0] < digits_of(p, first_digit, 32);
  }

  double p = 0;
  int left_over = 0;
  int ties = 0;
  Index stream_rows = 128;
};

// One row of one replica, whose first site is at `first_bit` of its line. `bits(plane, word)` gives the row's
// bits.
template <class Bits>
void step_site_by_site(std::vector<bool>& wet, percolation::Kind kind, Index first_bit, const Bits& bits) {
  const std::vector<bool> above = wet;
  std::array<Word, 2> planes{};
  for (Index site = 0; site < std::ssize(wet); ++site) {
    const Index bit = first_bit + site;
    if (site == 0 || bit % 32 == 0) planes = {bits(0, bit / 32), bits(1, bit / 32)};
    const bool u = (planes[0] >> bit % 32 & 1) != 0;
    const bool v = (planes[1] >> bit % 32 & 1) != 0;
    const bool own = above[site];
    const bool next = above[(site + 1) % std::ssize(wet)];
    if (kind == percolation::Kind::site) wet[site] = (own || next) && u;
    if (kind == percolation::Kind::bond) wet[site] = (own && u) || (next && v);
    if (kind == percolation::Kind::domany_kinzel) wet[site] = own && next ? v : (own || next) && u;
  }
}

// One replica in 2+1 dimensions, a site at a time, as torus.hpp describes it.
struct PlainTorus {
  void step(percolation::Kind kind, double p, std::uint64_t seed, Index replica, Index row) {
    const auto [width, height] = size;
    const Index in_word = std::max<Index>(1, 32 / (width + 1));
    const std::vector<bool> above = wet;
    std::array<Word, 3> planes{};
    for (Index at = 0; at < size.cells(); ++at) {
      const Index i = at % width;
      const Index j = at / width;
      const Index bit = replica % in_word * (width + 1) + i;
      for (Word plane = 0; (i == 0 || bit % 32 == 0) && plane < (kind == percolation::Kind::site ? 1 : 3);
           ++plane) {
        const auto word =
            static_cast<Word>(j * divide_up(width, 32) + bit / 32) + (plane == 2 ? 1U << 31 : 0);
        planes[plane] = Recipe{.p = plane == 0 ? p : p * (2 - p), .stream_rows = 32}.word(
            {seed, static_cast<Word>(replica / in_word), word, row, plane % 2});
      }
      const auto parent = [&, width = width, height = height](Index right, Index down) {
        return above[(j + down) % height * width + (i + right) % width] ? 1 : 0;
      };
      const int three = parent(0, 0) + parent(1, 0) + parent(0, 1);
      const int all = three + parent(1, 1);
      const auto is_open = [&](int plane) { return (planes[plane] >> bit % 32 & 1) != 0; };
      wet[at] = kind == percolation::Kind::site
                    ? all > 0 && is_open(0)
                    : (all % 2 == 1 && is_open(0)) || (three >= 2 && is_open(1)) ||
                          (all / 2 > three / 2 && is_open(2));
    }
  }

  Extent size;
  std::vector<bool> wet;
};

// The kernel's random bits of one plane of one line, a row of `bits` for each step from `row`. From a full
// row, a site step leaves the first plane's bits, and a Domany-Kinzel step the second's.
inline void draw_bits(percolation::Thresholds thresholds, Index plane, Index line, Index row,
                      View<percolation::Word> bits) {
  thresholds.kind = plane == 0 ? percolation::Kind::site : percolation::Kind::domany_kinzel;
  const Buffer workspace(percolation::workspace_bytes({bits.width(), 1}));
  for (Index i = 0; i < bits.height(); ++i) {
    std::fill_n(bits.row(i), bits.width(), ~percolation::Word{0});
    percolation::advance_tile({thresholds, percolation::Ring(32 * bits.width()),
                               bits.window({0, i, bits.width(), i + 1}), bits.width(), 0, line, row + i, 1,
                               workspace.data()});
  }
}

// One replica, a site at a time, on the same bits.
inline std::vector<bool> site_by_site(const percolation::Model& model, Index width, Index replica,
                                      percolation::Start start, Index height) {
  const Index in_line = std::max<Index>(1, 32 / (width + 1));
  const std::array planes{Grid<percolation::Word>({divide_up(width, 32), height}),
                          Grid<percolation::Word>({divide_up(width, 32), height})};
  for (const Index plane : {0, 1})
    draw_bits(percolation::thresholds_of(model), plane, replica / in_line, 0, planes[plane].view());

  std::vector<bool> wet(width, start == percolation::Start::full);
  wet.back() = true;
  for (Index row = 0; row < height; ++row) {
    step_site_by_site(wet, model.kind, replica % in_line * (width + 1),
                      [&](Index plane, Index word) { return planes[plane].view()(row, word); });
  }
  return wet;
}

}  // namespace scree::test
