// What a chain counts. All is in integers, so the order of adding never shows.
#pragma once

#include <bit>

#include "codelets/avalanche/toppler.hpp"

namespace scree::avalanche {

struct Quantity {
  const char* name;
  Index Avalanche::*member;
};

inline constexpr std::array<Quantity, 4> kQuantities{{{"topplings", &Avalanche::topplings},
                                                      {"area", &Avalanche::area},
                                                      {"duration", &Avalanche::duration},
                                                      {"loss", &Avalanche::loss}}};

// A bin for each value below 8, and then four for each doubling.
constexpr Index bin_of(Index value) {
  const auto shift = static_cast<Index>(std::bit_width(static_cast<std::uint64_t>(value) >> 3));
  return 4 * shift + (value >> shift);
}
constexpr Index lowest_in(Index bin) { return bin < 8 ? bin : (4 + bin % 4) << (bin / 4 - 1); }

using Histogram = std::array<Index, bin_of(INT64_MAX) + 1>;
using Histograms = std::array<Histogram, kQuantities.size()>;

struct Sums {
  Index drops = 0;
  Avalanche total;
  std::array<Index, 4> heights{};  // cells of each, over all censuses
};

// The drops that made a chain's pile stationary, which no statistic includes.
struct WarmUp {
  Index drops = 0;
  Index topplings = 0;
  Index window_loss = 0;  // since the last whole window of drops
  Index end = 0;          // of the drops, once that is known
};

using TallerHeights = std::array<Index, 4>;  // as `Sums::heights`, from 4 on

struct Tally {
  void add(const Avalanche& avalanche) {
    ++sums.drops;
    for (std::size_t i = 0; i < kQuantities.size(); ++i) {
      const Index value = avalanche.*kQuantities[i].member;
      sums.total.*kQuantities[i].member += value;
      ++histograms[i][bin_of(value)];
    }
  }

  Index started = 0;  // 1 once the chain has its pile
  Sums sums;
  Histograms histograms{};
  // The sandpile on the open square grid has no use for these, and its checkpoints leave them out.
  TallerHeights taller_heights{};
  WarmUp warm_up;
};

}  // namespace scree::avalanche
