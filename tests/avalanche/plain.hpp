// Avalanches and recurrence as they are defined, sharing no code with the kernel.
#pragma once

#include <vector>

#include "codelets/avalanche/draws.hpp"
#include "codelets/avalanche/toppler.hpp"

namespace scree::test {

struct PlainAvalanches {
  template <class Action>
  void for_each_site(const Action& action) const {
    for (Index i = 0; i < cells.cells(); ++i) action(avalanche::Site{i / cells.width, i % cells.width}, i);
  }

  // Every step looks at every cell.
  avalanche::Avalanche drop(avalanche::Site site) {
    avalanche::Avalanche measured;
    odometer.assign(heights.size(), 0);
    ++heights[site.row * cells.width + site.column];
    for (;; ++measured.duration) {
      std::vector<Index> unstable;
      for (Index i = 0; i < cells.cells(); ++i) {
        if (heights[i] >= 4) unstable.push_back(i);
      }
      if (unstable.empty()) return measured;
      for (const Index i : unstable) {
        heights[i] -= 4;
        ++measured.topplings;
        if (odometer[i]++ == 0) ++measured.area;
        for (const Index next : neighbours(i)) next < 0 ? ++measured.loss : ++heights[next];
      }
    }
  }

  // Dhar's burning test: a cell burns once it has a grain for each neighbour that has not.
  bool is_recurrent() const {
    std::vector<bool> burnt(heights.size());
    for (bool spreading = true; spreading;) {
      spreading = false;
      for (Index i = 0; i < cells.cells(); ++i) {
        int unburnt = 0;
        for (const Index next : neighbours(i)) unburnt += next >= 0 && !burnt[next] ? 1 : 0;
        if (!burnt[i] && heights[i] >= unburnt) burnt[i] = spreading = true;
      }
    }
    return std::count(burnt.begin(), burnt.end(), false) == 0;
  }

  // -1 is the sink.
  std::array<Index, 4> neighbours(Index i) const {
    const Index width = cells.width;
    return {i >= width ? i - width : -1, i + width < cells.cells() ? i + width : -1,
            i % width > 0 ? i - 1 : -1, (i + 1) % width > 0 ? i + 1 : -1};
  }

  Extent cells;
  std::vector<int> heights;
  std::vector<std::uint16_t> odometer = {};  // of the last drop
};

inline PlainAvalanches unpacked(Extent cells, const std::vector<avalanche::Block>& pile) {
  PlainAvalanches plain{cells, {}};
  plain.for_each_site([&](avalanche::Site site, Index /*i*/) {
    plain.heights.push_back(pile[avalanche::Layout{cells}.block_of(site)].height(site));
  });
  return plain;
}

inline std::vector<avalanche::Block> drawn_pile(avalanche::Stream stream, Extent cells) {
  std::vector<avalanche::Block> pile(avalanche::Layout{cells}.blocks());
  std::vector<std::uint32_t> scratch(avalanche::scratch_words(cells));
  avalanche::draw_recurrent(stream, {cells}, pile.data(), scratch.data());
  return pile;
}

}  // namespace scree::test
