// How random bits that are 1 with probability p are made. Every device follows this recipe, so all get the
// same bits. A word's bits depend only on the seed, its line, its place in the line and the row.
//
// Each word has an xoshiro128++ stream for every 128 rows, started by Philox4x32-10. A row takes a
// fixed number of draws from it, and each site reads off a binary digit of p:
//  1. Six draws. A site takes digit i of p if the i-th draw from the end is the last with its bit set.
//     One site in 64 stays undecided.
//  2. Two draws. In each half of the word, the lowest undecided site compares that half of the draw with the
//     next 16 digits.
//  3. The few that are left or tied compare Philox draws of their own with all the remaining digits.
// If p has six digits or fewer, there are only that many draws, and an undecided site takes a 0.
#pragma once

#include <array>

#include "codelets/percolation/ring.hpp"

namespace scree::percolation {

inline constexpr Index kStreamRows = 128;
inline constexpr int kDigitDraws = 6;
inline constexpr int kHalfWordDraws = 2;
inline constexpr Index kMostRows = Index{1} << 48;

// A probability, split exactly into the groups of binary digits that the three stages above use.
struct Chance {
  explicit Chance(double p = 0) : certain(p == 1) {
    double rest = certain ? 0 : p;
    for (; draws < kDigitDraws && rest > 0; ++draws) digits[draws] = take_digits(rest, 1) != 0 ? ~Word{0} : 0;
    std::reverse(digits.begin(), digits.begin() + draws);
    after_digits = rest;
    next_16 = static_cast<std::uint16_t>(take_digits(rest, 16));
    after_tie = rest;
  }

  static Word take_digits(double& fraction, int count) {
    fraction *= static_cast<double>(std::uint64_t{1} << count);
    const auto whole = static_cast<Word>(fraction);
    fraction -= whole;
    return whole;
  }

  bool certain;
  int draws = 0;
  std::array<Word, kDigitDraws> digits{};  // the digit for each draw of stage 1, in all 32 bits
  double after_digits = 0;
  std::uint16_t next_16 = 0;
  double after_tie = 0;
};

}  // namespace scree::percolation
