// Grids that are cut into blocks, one for each rank.
//
// Cells are addressed by their place in the whole grid, but a rank has memory only for its block and for the
// ghost cells round it. Code gets its blocks from `for_each_block`, and so never deals with ranks. Calls that
// move cells are collective: every rank must make them, in the same order.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <type_traits>

#include "scree/geometry/grid.hpp"
#include "scree/geometry/rows.hpp"
#include "scree/runtime/session.hpp"

namespace scree::engine {

// Cells that `fetch` has brought, by their place in their grid. On one rank they are the grid's own.
struct Fetched {
  RawView cells;
  RawGrid storage = {};
};

// Such a grid, without owning it.
class DistributedView {
 public:
  static constexpr Index kGhostCells = 32;

  DistributedView() = default;
  // The view of a DistributedGrid that was made with these ranks, or of one that this rank has whole.
  DistributedView(RawView cells, const runtime::Ranks& ranks, std::optional<Extent> rank_grid = {});
  // Only its ghost cells may be written.
  template <class Cell>
  DistributedView(View<const Cell> cells, const runtime::Ranks& ranks)
      : DistributedView(RawView(const_cast<Cell*>(cells.row(0)), cells.extent(), cells.pitch(), sizeof(Cell)),
                        ranks) {}
  // `stored` is the part of `cells` that this rank has memory for.
  DistributedView(RawView cells, runtime::Ranks ranks, Blocks blocks, Rect stored)
      : cells_(cells), ranks_(std::move(ranks)), blocks_(blocks), stored_(stored) {}

  RawView view() const { return cells_; }
  Extent extent() const { return cells_.extent(); }
  const runtime::Ranks& ranks() const { return ranks_; }
  Extent rank_grid() const { return blocks_.rank_grid; }
  // Its top left part, which lies where it did.
  DistributedView corner(Extent part) const {
    return {cells_.window(Rect::of(part)), ranks_, blocks_, stored_};
  }

  // Calls `action(Rect)` for each block on this rank, or for its part of `region`, unless that is empty.
  template <class Action>
  void for_each_block(Rect region, const Action& action) const {
    if (const Rect part = block().clipped(region); !part.empty()) action(part);
  }
  template <class Action>
  void for_each_block(const Action& action) const {
    for_each_block(cells_.bounds(), action);
  }
  // The same on all workers, with slices of whole rows of the blocks. `name` names the tasks.
  void for_each_slice(runtime::Session& session, const std::string& name,
                      const std::function<void(Rect)>& body, std::optional<Rect> region = {}) const;
  // Joins `of_block(Rect)` over all blocks, and gives every rank the result. `zero` must change nothing.
  template <class Value, class OfBlock, class Join>
  Value reduce(const Value& zero, const OfBlock& of_block, const Join& join) const {
    return ranks_.fold<Value>(block().empty() ? zero : of_block(block()), join);
  }
  // Of values from 0.
  template <class Value, class OfBlock>
  Value maximum(const OfBlock& of_block) const {
    return reduce(Value{}, of_block, [](const Value& a, const Value& b) { return std::max(a, b); });
  }
  template <class Value, class OfBlock>
  Value sum(const OfBlock& of_block) const {
    return reduce(Value{}, of_block, [](Value a, const Value& b) { return a += b; });
  }
  // A value for each row, which `add(value, part)` builds up from the row's parts, left to right. So a sum of
  // doubles is the same on any ranks. Every rank gets them all.
  template <class Value, class Add>
  std::vector<Value> fold_rows(const Add& add) const {
    const Rect own = blocks_.of(ranks_.rank());
    std::vector<Value> values(own.height());
    const auto with = [&](Index rank) {
      return std::vector<runtime::MessageBuffer>{{rank, View(values.data(), Extent{own.height(), 1})}};
    };
    const Index column = ranks_.rank() % rank_grid().width;
    if (column > 0) ranks_.exchange({}, with(ranks_.rank() - 1));
    for (Index row = own.top; row < own.bottom; ++row)
      add(values[row - own.top], Rect{own.left, row, own.right, row + 1});
    if (column + 1 == rank_grid().width) return ranks_.concatenate(values);
    ranks_.exchange(with(ranks_.rank() + 1), {});
    return ranks_.concatenate(std::vector<Value>());
  }
  // The cell, if it is in one of this rank's blocks.
  template <class Cell = std::byte>
  Cell* find(Index row, Index column) const {
    return block().contains(row, column)
               ? reinterpret_cast<Cell*>(cells_.row(row) + column * cells_.cell_bytes())
               : nullptr;
  }
  // Gives every rank the cell's bytes.
  void get(Index row, Index column, std::span<std::byte> cell) const;

  // Brings the ghost cells up to date, to this depth of at most `kGhostCells`.
  void fill_ghosts(Index depth) const;
  // This rank's block with ghosts of that depth. Unlike the block, it is never empty.
  Rect with_ghosts(Index depth) const { return blocks_.around(ranks_.rank(), depth); }
  // For computing `target`: the cells that `needed(block)` names for each of its blocks.
  Fetched fetch_for(const DistributedView& target, const std::function<Rect(Rect block)>& needed) const;
  // Takes the window of `source` that has this grid's size, and its corner at that place. This grid may be
  // one that each rank has whole.
  void copy_from(const DistributedView& source, Index top = 0, Index left = 0) const;
  // From the same place, on all workers where no rank need send.
  void copy_from(runtime::Session& session, const DistributedView& source) const;

  // Calls `read` on the first rank, which gets the rows a few at a time. What it throws comes out on all.
  void stream_to_first(const std::function<void(const Rows&)>& read) const;

  // For the engine, which alone deals with ranks.
  const Blocks& blocks() const { return blocks_; }
  Rect block() const { return blocks_.of(ranks_.rank()).clipped(cells_.bounds()); }
  Rect stored() const { return stored_; }
  // Each rank gets the cells that `wanted(rank)` names. `to` is addressed as this grid is, and may be it.
  void copy_to(RawView to, const std::function<Rect(Index rank)>& wanted) const;

 private:
  RawView cells_;
  runtime::Ranks ranks_;
  Blocks blocks_;
  Rect stored_;
};

// How a new grid is cut.
struct Layout {
  runtime::Ranks ranks = {};
  std::optional<Extent> rank_grid = {};  // else the ranks choose it from the grid's size
  Index rim = 0;                         // zeros round the whole grid that can be read too
  bool has_ghosts = true;
};

// `Storage` is a RawGrid, or a Grid of one type of cell. It starts as zeros.
template <class Storage>
class Distributed : public Storage, public DistributedView {
 public:
  Distributed() = default;
  // A grid that this process has whole.
  // NOLINTNEXTLINE(google-explicit-constructor): one rank is the usual case
  Distributed(Storage whole) : Storage(std::move(whole)), DistributedView(Storage::view(), {}) {}
  explicit Distributed(RawGrid whole) requires(!std::is_same_v<Storage, RawGrid>)
      : Distributed(Storage(std::move(whole))) {}
  Distributed(Extent extent, Index cell_bytes, const Layout& layout = {})
      : Distributed(DistributedView({nullptr, extent, 0, cell_bytes}, layout.ranks, layout.rank_grid),
                    layout) {}
  explicit Distributed(Extent extent, const Layout& layout = {}) requires(!std::is_same_v<Storage, RawGrid>)
      : Distributed(extent, sizeof(*Storage().view().row(0)), layout) {}

  using Storage::extent;
  using Storage::view;

  // Cuts it as `ranks` do. If each of them has made the whole grid for itself, each keeps its block of that.
  void distribute(const runtime::Ranks& ranks) {
    const DistributedView wanted(view(), ranks);
    const bool is_in_place = wanted.stored() == stored() && (wanted.blocks() == blocks() || !ranks.several());
    if (!this->ranks().several() || is_in_place) {
      DistributedView::operator=(wanted);
    } else {
      Distributed moved(wanted, Layout{});
      moved.copy_from(*this);
      *this = std::move(moved);
    }
  }

 private:
  Distributed(const DistributedView& shape, const Layout& layout)
      : Distributed(shape, layout.has_ghosts ? shape.stored() : shape.block(), layout.rim) {}
  Distributed(const DistributedView& shape, Rect stored, Index rim)
      : Storage(RawGrid(shape.extent(), shape.view().cell_bytes(), stored.grown(rim))),
        DistributedView(Storage::view(), shape.ranks(), shape.blocks(), stored) {}
};

using DistributedGrid = Distributed<RawGrid>;
template <class Cell>
using DistributedGridOf = Distributed<Grid<Cell>>;

// A pass whose result depends on the order of the cells, such as a sum of doubles.
struct Scan {
  std::vector<DistributedView> read;  // of one size
  std::optional<DistributedView> written = {};
  bool whole_rows = true;  // else a very long row comes in several parts
};

// Calls `action` on the first rank with parts that cover the grids in reading order. It gets their cells, the
// written grid's last, and must set all of that part. What it throws comes out on every rank.
void scan_on_first(const Scan& scan,
                   const std::function<void(Rect part, std::span<const RawView> cells)>& action);

}  // namespace scree::engine
