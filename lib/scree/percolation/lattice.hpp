// The current row of every replica.
#pragma once

#include "codelets/percolation/ring.hpp"
#include "scree/geometry/grid.hpp"
#include "scree/runtime/ranks.hpp"

namespace scree::percolation {

enum class Start {
  full,
  single,  // the last site, so that the cluster, which leans towards the first, wraps as late as it can
};

class Lattice {
 public:
  // Throws InputError for a size that is zero or too large.
  Lattice(Index width, Index replicas, Start start, const runtime::Ranks& ranks = {});

  // With several ranks, each has only its own band of words up to date: whole lines, if there are enough.
  const runtime::Ranks& ranks() const { return ranks_; }
  Bands bands() const { return {words_.extent(), ranks_.count(), words_.extent().height < ranks_.count()}; }
  Rect own_words() const { return bands().of(ranks_.rank()); }

  Ring ring() const { return ring_; }
  Index replicas() const { return replicas_; }
  Start start() const { return start_; }

  // A row of the view is a line (see Ring). Bits that are not sites are zero.
  View<Word> words() const { return words_.view(); }

  // One replica's sites, from site 32 * `word` on.
  Word sites(Index replica, Index word) const {
    const Word all = words()(replica / per_line_, word);
    return per_line_ == 1 ? all : all >> ring_.first_bit(replica) & ((Word{1} << ring_.width()) - 1);
  }
  bool wet(Index replica, Index site) const {
    return (sites(replica, site / kWordBits) >> site % kWordBits & 1) != 0;
  }

  Index row = 0;  // steps taken

 private:
  runtime::Ranks ranks_;
  Ring ring_;
  Index replicas_;
  Start start_;
  Grid<Word> words_;
  Index per_line_;
};

}  // namespace scree::percolation
