// The current row of every replica.
#pragma once

#include "codelets/percolation/ring.hpp"
#include "scree/engine/distributed_grid.hpp"

namespace scree::percolation {

enum class Start {
  full,
  single,  // the last site of the last line, so that the cluster, which leans towards the first, wraps as
           // late as it can
};

// Lines are independent, so they are cut only if there are too few of them for the ranks.
Extent rank_grid_of(Index lines, const runtime::Ranks& ranks);

// Tori likewise; they lie side by side. `lines` counts the tori, or the words that narrow ones share.
Extent rank_grid_of_tori(Index lines, const runtime::Ranks& ranks);

class Lattice {
 public:
  // Throws InputError for a size that is zero or too large.
  Lattice(Index width, Index replicas, Start start, const runtime::Ranks& ranks = {});
  // In 2+1 dimensions, if there are `torus_lines`: a row is a torus of so many rings.
  Lattice(Index width, std::optional<Index> torus_lines, Index replicas, Start start,
          const runtime::Ranks& ranks = {});

  // With several ranks, each has only its own block of words.
  const runtime::Ranks& ranks() const { return words_.ranks(); }
  const engine::DistributedView& grid() const { return words_; }

  Ring ring() const { return ring_; }
  std::optional<Index> torus_lines() const { return torus_lines_; }
  Index sites_in_row() const { return ring_.width() * torus_lines_.value_or(1); }
  Index replicas() const { return replicas_; }
  Start start() const { return start_; }

  // A row of the view is a line (see Ring); of tori, it is one line of each in turn. Bits that are not sites
  // are zero.
  View<Word> words() const { return words_.view(); }

  // One replica's sites, from site 32 * `word` on; of a torus, in that line.
  Word sites(Index replica, Index word, Index line = 0) const {
    const Index own = replica / per_line_;
    return sites_in(torus_lines_ ? words()(line, own * ring_.words() + word) : words()(own, word), replica);
  }
  // The same, from that word of its line.
  Word sites_in(Word word, Index replica) const {
    return per_line_ == 1 ? word : word >> ring_.first_bit(replica) & ((Word{1} << ring_.width()) - 1);
  }
  bool wet(Index replica, Index site, Index line = 0) const {
    return (sites(replica, site / kWordBits, line) >> site % kWordBits & 1) != 0;
  }

  Index row = 0;  // steps taken
  // Unless it is empty, each step adds this rank's wet sites to the new row's entry, and runs on the CPU.
  std::span<std::uint64_t> wet_sites = {};

  // For programs written against 0.2.0.
  Bands bands() const { return {words_.extent(), ranks().count(), words_.rank_grid().width > 1}; }
  Rect own_words() const { return words_.block(); }

 private:
  void fill_tori() const;

  Ring ring_;
  std::optional<Index> torus_lines_;
  Index replicas_;
  Start start_;
  engine::DistributedGridOf<Word> words_;
  Index per_line_;
};

}  // namespace scree::percolation
