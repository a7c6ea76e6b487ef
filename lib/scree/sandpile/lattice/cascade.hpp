// Cells that fire, and so set off their neighbours, until none is left to. The order doesn't matter, and the
// cost is that of the firings. Burning and untoppling are both such.
#pragma once

#include <mutex>

#include <utility>
#include "scree/sandpile/lattice/field.hpp"

namespace scree::sandpile::lattice {

// `Rule::is_due(cell)` says whether a cell is to fire. `Rule::fire(cell)` changes one that is, and returns
// what to add to each neighbour. Adding never makes a cell cease to be due.
template <class Cell, class Rule>
class Cascade {
 public:
  Cascade(const LatticeGraph& graph, const Field<Cell>& cells, const Rule& rule)
      : graph_(graph), field_(cells), cells_(cells.view()), rule_(rule) {}

  // Each slice runs on its own, and posts what it owes to cells outside it.
  void run(runtime::Session& session, const std::string& name) const {
    std::vector<Post> posted;
    for (bool is_first = true; is_first || !posted.empty(); is_first = false) {
      std::mutex mutex;
      std::vector<Post> next;
      field_.for_each_slice(session, name, [&](Rect slice) {
        const std::vector<Post> own = Slice(*this, slice).run(posted, is_first);
        const std::lock_guard lock(mutex);
        next.insert(next.end(), own.begin(), own.end());
      });
      posted = session.ranks().concatenate(next);
    }
  }

 private:
  struct Place {
    std::int32_t row, column;
  };
  struct Post {
    Place to;
    Cell amount;
  };

  class Slice {
   public:
    Slice(const Cascade& whole, Rect rows) : whole_(whole), rows_(rows), is_inner_(rows.height()) {
      const LatticeGraph& graph = whole.graph_;
      for (Index row = rows.top; row < rows.bottom; ++row) {
        const Index in_layer = row % graph.y.length;
        is_inner_[row - rows.top] = row - graph.row_reach() >= rows.top &&
                                    row + graph.row_reach() < rows.bottom && in_layer > 0 &&
                                    in_layer + 1 < graph.y.length;
      }
    }

    std::vector<Post> run(std::span<const Post> posted, bool searches) {
      for (Index row = rows_.top; searches && row < rows_.bottom; ++row) {
        for (Index column = 0; column < rows_.right; ++column) {
          if (whole_.rule_.is_due(whole_.cells_(row, column))) due_.push_back(place_of(row, column));
        }
        fire_all();
      }
      for (const auto [to, amount] : posted) {
        if (rows_.contains(to.row, to.column)) give(to.row, to.column, amount);
      }
      fire_all();
      return std::move(posts_);
    }

   private:
    static Place place_of(Index row, Index column) {
      return {static_cast<std::int32_t>(row), static_cast<std::int32_t>(column)};
    }

    void give(Index row, Index column, Cell amount) {
      if (!rows_.contains(row, column)) return posts_.push_back({place_of(row, column), amount});
      Cell& cell = whole_.cells_(row, column);
      const bool was_due = whole_.rule_.is_due(cell);
      cell += amount;
      if (!was_due && whole_.rule_.is_due(cell)) due_.push_back(place_of(row, column));
    }

    // First in, first out: a deep hole is then not worked off a little at a time.
    void fire_all() {
      const LatticeGraph graph = whole_.graph_;
      const View<Cell> cells = whole_.cells_;
      const Rule rule = whole_.rule_;
      while (!due_.empty()) {
        firing_.swap(due_);
        due_.clear();
        inner_due_.resize(std::max(inner_due_.size(), firing_.size() * kMostNeighbours + 1));
        Place* next = inner_due_.data();
        for (const auto [row, column] : firing_) {
          const Cell amount = rule.fire(cells(row, column));
          if (is_inner_[row - rows_.top] == 0 || column == 0 || column + 1 == rows_.right) {
            graph.for_each_neighbour(row, column,
                                     [&](Index down, Index across) { give(down, across, amount); });
            continue;
          }
          // The same as `give`, with no branch.
          for (const auto [down, right, deeper] : graph.offsets(row + column)) {
            const Place place = place_of(row + down + deeper * graph.y.length, column + right);
            Cell& cell = cells(place.row, place.column);
            const Cell before = std::exchange(cell, cell + amount);
            *next = place;
            next += int{rule.is_due(before + amount)} - int{rule.is_due(before)};
          }
        }
        due_.insert(due_.end(), inner_due_.data(), next);
      }
    }

    const Cascade& whole_;
    const Rect rows_;
    std::vector<std::uint8_t>
        is_inner_;  // for each row: its neighbours are at the usual distances, in the slice
    std::vector<Place> due_, firing_, inner_due_;
    std::vector<Post> posts_;
  };

  const LatticeGraph graph_;
  const Field<Cell>& field_;
  const View<Cell> cells_;
  const Rule rule_;
};

}  // namespace scree::sandpile::lattice
