// Moves part of a tile between its rows and the flat layout.
#pragma once

#include <vector>

#include "codelets/lattice/bits.hpp"
#include "codelets/lattice/job.hpp"
#include "codelets/lattice/lanes.hpp"

namespace scree::sandpile {

struct Interval {
  Index length() const { return end - first; }
  bool contains(Index index) const { return first <= index && index < end; }
  Interval grown(Index by) const { return {first - by, end + by}; }
  Interval clipped(Interval other) const { return {std::max(first, other.first), std::min(end, other.end)}; }
  Interval joined(Interval other) const { return {std::min(first, other.first), std::max(end, other.end)}; }
  bool operator==(const Interval&) const = default;

  Index first = 0;
  Index end = 0;
};

// Columns, rows within a layer, and layers, in the grid's coordinates.
using Region = std::array<Interval, 3>;
enum Along : std::size_t { kColumns, kRows, kLayers };

// Round those cells of the grid. Of a solid, it takes whole layers.
Region region_of(const LatticeGraph& graph, Rect cells);
// For each axis, whether the kernel joins its ends.
std::array<bool, 3> closed_axes(const LatticeJob& job);

// Of any window of such a tile.
FlatShape largest_shape(const LatticeGraph& graph, Extent padded);

class FlatWindow {
 public:
  // If it spans a closed axis, it goes round that.
  FlatWindow(const LatticeJob& job, const Region& region);
  static FlatWindow whole(const LatticeJob& job);

  FlatShape shape() const { return shape_; }

  // `cells` are the part `where` of the padded tile; only those in the window move. `put` may also set their
  // marks. For planes it returns false as `slice_run` does.
  bool put(const FlatPlanes& planes, Rect where, RawView cells, bool with_marks = true) const;
  void put(const FlatCells& flat, Rect where, RawView cells) const;
  void take(const FlatPlanes& planes, Rect where, RawView cells) const;
  void take(const FlatCells& flat, Rect where, RawView cells) const;

 private:
  // `action(a row's cells, their place in the grid, their place in the flat layout)`.
  template <class Action>
  void for_each_run(Rect where, RawView cells, const Action& action) const;
  void mark(Rect place, std::uint8_t* marks) const;

  const LatticeJob job_;
  const Region region_;
  const FlatShape shape_;
  mutable std::array<std::vector<std::uint8_t>, 4>
      marks_;  // of rows of each parity, unwatched and then watched
};

}  // namespace scree::sandpile
