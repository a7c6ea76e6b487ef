#include "scree/percolation/lattice.hpp"

#include <fmt/format.h>

#include "scree/geometry/error.hpp"

namespace scree::percolation {
namespace {

// A word's place and its line are 32 bits each of the generator's counter.
engine::DistributedGridOf<Word> dry_words(Ring ring, Index replicas, const runtime::Ranks& ranks) {
  constexpr Index kWidest = Index{1} << 36;
  constexpr Index kMostReplicas = Index{1} << 31;
  if (ring.width() < 1 || ring.width() > kWidest)
    throw InputError(fmt::format("The width must be from 1 to 2^36, not {}.", ring.width()));
  if (replicas < 1 || replicas > kMostReplicas)
    throw InputError(fmt::format("There can be 1 to 2^31 replicas, not {}.", replicas));
  const Extent words{ring.words(), divide_up(replicas, ring.replicas_in_line())};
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

Lattice::Lattice(Index width, Index replicas, Start start, const runtime::Ranks& ranks)
    : ring_(width),
      replicas_(replicas),
      start_(start),
      words_(dry_words(ring_, replicas, ranks)),
      per_line_(ring_.replicas_in_line()) {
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
