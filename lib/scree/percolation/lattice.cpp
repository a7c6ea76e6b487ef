#include "scree/percolation/lattice.hpp"

#include <fmt/format.h>

#include "codelets/percolation/torus.hpp"
#include "scree/geometry/error.hpp"

namespace scree::percolation {
namespace {

// A word's place and its line are 32 bits each of the generator's counter.
engine::DistributedGridOf<Word> dry_words(Ring ring, std::optional<Index> torus_lines, Index replicas,
                                          const runtime::Ranks& ranks) {
  constexpr Index kWidest = Index{1} << 36;
  constexpr Index kMostReplicas = Index{1} << 31;
  if (ring.width() < 1 || ring.width() > kWidest)
    throw InputError(fmt::format("The width must be from 1 to 2^36, not {}.", ring.width()));
  if (replicas < 1 || replicas > kMostReplicas)
    throw InputError(fmt::format("There can be 1 to 2^31 replicas, not {}.", replicas));
  const Extent words{ring.words(), divide_up(replicas, ring.replicas_in_line())};
  if (torus_lines) {
    constexpr double kBytesToObserve = 16;
    if (*torus_lines < 1 || *torus_lines > kMostTorusWords / ring.words()) {
      throw InputError(
          fmt::format("A torus needs a line, and can have at most 2^31 words of 32 sites; not {}x{}.",
                      ring.width(), *torus_lines));
    }
    ranks.require_memory(
        static_cast<double>(words.cells()) * static_cast<double>(*torus_lines) * sizeof(Word) +
            kBytesToObserve * static_cast<double>(replicas),
        fmt::format("A lattice of {} replicas of {}x{}", replicas, ring.width(), *torus_lines));
    return engine::DistributedGridOf<Word>({words.cells(), *torus_lines},
                                           {ranks, rank_grid_of_tori(words.height, ranks)});
  }
  ranks.require_memory(static_cast<double>(words.cells()) * sizeof(Word),
                       fmt::format("A lattice of {} replicas {} wide", replicas, ring.width()));
  return engine::DistributedGridOf<Word>(words, {ranks, rank_grid_of(words.height, ranks)});
}

}  // namespace

Extent rank_grid_of(Index lines, const runtime::Ranks& ranks) {
  if (lines < ranks.count() && ranks.addresses_whole_grids()) return {ranks.count(), 1};
  Index down = std::min(lines, ranks.count());
  while (ranks.count() % down != 0) --down;
  return {ranks.count() / down, down};
}

Extent rank_grid_of_tori(Index lines, const runtime::Ranks& ranks) {
  const auto [across, down] = rank_grid_of(lines, ranks);
  return {down, across};
}

void Lattice::fill_tori() const {
  const Index ring_words = ring_.words();
  const Index unused = ring_.first_bit(replicas_);
  const Word last_site = ring_.first_sites() << (ring_.sites_in_last_word() - 1);
  words_.for_each_block([&](Rect block) {
    for (Index line = start_ == Start::full ? block.top : std::max(block.top, words().height() - 1);
         line < block.bottom; ++line) {
      for (Index column = block.left; column < block.right; ++column) {
        const bool ends_ring = (column + 1) % ring_words == 0;
        Word sites =
            start_ == Start::full ? (ends_ring ? ring_.last_sites() : ~Word{0}) : (ends_ring ? last_site : 0);
        if (unused > 0 && column + 1 == words().width()) sites &= (Word{1} << unused) - 1;
        words()(line, column) = sites;
      }
    }
  });
}

Lattice::Lattice(Index width, Index replicas, Start start, const runtime::Ranks& ranks)
    : Lattice(width, std::nullopt, replicas, start, ranks) {}

Lattice::Lattice(Index width, std::optional<Index> torus_lines, Index replicas, Start start,
                 const runtime::Ranks& ranks)
    : ring_(width),
      torus_lines_(torus_lines),
      replicas_(replicas),
      start_(start),
      words_(dry_words(ring_, torus_lines, replicas, ranks)),
      per_line_(ring_.replicas_in_line()) {
  if (torus_lines) {
    fill_tori();
    return;
  }
  const Index last = ring_.words() - 1;
  const Word ending =
      start == Start::full ? ring_.last_sites() : ring_.first_sites() << (ring_.sites_in_last_word() - 1);
  words_.for_each_block([&](Rect block) {
    for (Index line = block.top; line < block.bottom; ++line) {
      if (start == Start::full) std::fill_n(&words()(line, block.left), block.width(), ~Word{0});
      if (block.contains(line, last)) words()(line, last) = ending;
    }
  });
  Word* last_line = words_.find<Word>(words().height() - 1, 0);
  if (const Index unused = ring_.first_bit(replicas); unused > 0 && last_line != nullptr)
    *last_line &= (Word{1} << unused) - 1;
}

}  // namespace scree::percolation
