// Finds a start's symmetries, and moves grids from one fold to another.
#pragma once

#include "codelets/sandpile/fold.hpp"
#include "scree/sandpile/domain.hpp"
#include "scree/sandpile/heights.hpp"

namespace scree::sandpile {

// All that an empty grid of that size has. Very short sides are not folded.
Fold fold_of_empty(Extent cells, const Domain& domain = {});
// The mirrors and the diagonal that a start has with its domain.
Fold find_fold(runtime::Session& session, RawView start, const Domain& domain = {});

// Whether `test` holds for pieces that cover `region`, on all ranks. It stops soon after one fails.
bool holds_everywhere(runtime::Session& session, const engine::DistributedView& grid, Rect region,
                      const std::function<bool(Rect piece)>& test);
bool same_cells(RawView first, RawView second);

void fill_below_diagonal(runtime::Session& session, const engine::DistributedView& kept);

// `source` must be filled below its diagonal.
void copy_refolded(runtime::Session& session, const engine::DistributedView& source, const Fold& from,
                   const engine::DistributedView& target, const Fold& to);

// The same cells in another fold, whose symmetries they must have.
template <class Storage>
engine::Distributed<Storage> refolded(runtime::Session& session, engine::Distributed<Storage> cells,
                                      const Fold& from, const Fold& to) {
  if (from.diagonal && from != to) fill_below_diagonal(session, cells);
  if (from.kept() == to.kept() && from.flipped == to.flipped) return cells;
  engine::Distributed<Storage> moved(to.kept(), RawView(cells.view()).cell_bytes(), {session.ranks()});
  copy_refolded(session, cells, from, moved, to);
  return moved;
}

template <class Storage>
engine::Distributed<Storage> unfolded(runtime::Session& session, engine::Distributed<Storage> cells,
                                      const Fold& fold) {
  return refolded(session, std::move(cells), fold, {fold.whole});
}

}  // namespace scree::sandpile
