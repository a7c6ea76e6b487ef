#include "scree/percolation/lattice.hpp"

#include <fmt/format.h>

#include "scree/geometry/error.hpp"

namespace scree::percolation {
namespace {

// A word's place and its line are 32 bits each of the generator's counter.
Extent checked_words(Ring ring, Index replicas, const runtime::Ranks& ranks) {
  constexpr Index kWidest = Index{1} << 36;
  constexpr Index kMostReplicas = Index{1} << 31;
  if (ring.width() < 1 || ring.width() > kWidest)
    throw InputError(fmt::format("The width must be from 1 to 2^36, not {}.", ring.width()));
  if (replicas < 1 || replicas > kMostReplicas)
    throw InputError(fmt::format("There can be 1 to 2^31 replicas, not {}.", replicas));
  const Extent words{ring.words(), divide_up(replicas, ring.replicas_in_line())};
  ranks.require_memory(static_cast<double>(words.cells()) * sizeof(Word),
                       fmt::format("A lattice of {} replicas {} wide", replicas, ring.width()));
  return words;
}

}  // namespace

Lattice::Lattice(Index width, Index replicas, Start start, const runtime::Ranks& ranks)
    : ranks_(ranks),
      ring_(width),
      replicas_(replicas),
      start_(start),
      words_(checked_words(ring_, replicas, ranks)),
      per_line_(ring_.replicas_in_line()) {
  const Index last = ring_.words() - 1;
  const Word ending =
      start == Start::full ? ring_.last_sites() : ring_.first_sites() << (ring_.sites_in_last_word() - 1);
  const Rect own = own_words();
  for (Index line = own.top; line < own.bottom; ++line) {
    if (start == Start::full) std::fill_n(words().row(line) + own.left, own.width(), ~Word{0});
    if (own.contains(line, last)) words()(line, last) = ending;
  }
  if (const Index unused = ring_.first_bit(replicas); unused > 0 && own.contains(words().height() - 1, 0))
    words()(words().height() - 1, 0) &= (Word{1} << unused) - 1;
}

}  // namespace scree::percolation
