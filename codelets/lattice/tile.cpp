#include "codelets/lattice/tile.hpp"

#include "codelets/lattice/window.hpp"
#include "codelets/sandpile/scan.hpp"

namespace scree::sandpile {
namespace {

// After this many sweeps on tall cells, check whether a narrower form holds them.
constexpr Index kLongestTallRun = 16;

class LatticeTileRun {
 public:
  LatticeTileRun(RawView cells, const LatticeJob& job, std::byte* workspace)
      : cells_(cells),
        job_(job),
        graph_(job.graph),
        owned_(job.owned.placed_in(job.padded)),
        closes_(closed_axes(job)),
        workspace_(workspace) {}

  // Returns the last sweep that toppled an owned cell.
  Index run() const {
    Index last_toppling = 0;
    Region searched = region_of(graph_, job_.padded);
    for (Index done = 0; done < job_.sweeps;) {
      const Index left = job_.sweeps - done;
      // Ghosts farther out can no longer reach the owned cells.
      const Index rows = left * graph_.row_reach();
      const Region relevant = region_of(graph_, owned_.grown({left, rows, left, rows}).clipped(job_.padded));
      for (std::size_t axis = 0; axis < searched.size(); ++axis)
        searched[axis] = searched[axis].clipped(relevant[axis]);
      const Unstable unstable = find_unstable_in(searched);
      if (unstable.tallest == 0 && job_.lazy) break;

      const bool in_bits = job_.uses_bits && unstable.tallest <= tallest_in_bits(graph_.degree());
      const Window window = window_round(job_.lazy ? unstable.region : relevant, relevant,
                                         in_bits ? left : std::min(left, kLongestTallRun));
      const Index toppled = sweep(window, bytes_to_hold(unstable.tallest + graph_.degree()), in_bits);
      if (toppled > 0) last_toppling = done + toppled;
      done += window.sweeps;
      searched = window.region;
    }
    return last_toppling;
  }

 private:
  struct Unstable {
    Region region = {};
    std::uint64_t tallest = 0;
  };

  // Sand can't leave the region in so many sweeps.
  struct Window {
    Region region;
    Index sweeps;
  };

  Unstable find_unstable_in(const Region& searched) const {
    Unstable found;
    const auto [columns, rows, layers] = searched;
    for (Index layer = layers.first; layer < layers.end; ++layer) {
      const Index top = layer * graph_.y.length;
      const Rect part =
          Rect{columns.first, top + rows.first, columns.end, top + rows.end}.clipped(job_.padded);
      if (part.empty()) continue;
      const Rect box =
          find_at_least(cells_.window(part.relative_to(job_.padded)), graph_.degree()).placed_in(part);
      if (box.empty()) continue;
      const Region region{{{box.left, box.right}, {box.top - top, box.bottom - top}, {layer, layer + 1}}};
      for (std::size_t axis = 0; axis < region.size(); ++axis)
        found.region[axis] = found.tallest > 0 ? found.region[axis].joined(region[axis]) : region[axis];
      found.tallest = std::max(found.tallest, find_tallest(cells_.window(box.relative_to(job_.padded))));
    }
    return found;
  }

  Window window_round(const Region& unstable, const Region& relevant, Index most_sweeps) const {
    // The margin grows with the unstable part, so that this has to be found again less often.
    const Index sides = unstable[kColumns].length() + unstable[kRows].length();
    const Index margin = std::min(
        most_sweeps, graph_.is_solid() ? std::max<Index>(8, sides / 32) : std::max<Index>(16, sides / 8));
    Region region;
    for (std::size_t axis = 0; axis < region.size(); ++axis) {
      const Interval reached = unstable[axis].grown(margin);
      const Interval within = reached.clipped(relevant[axis]);
      region[axis] = closes_[axis] && within != reached ? relevant[axis] : within;
    }
    return {region, region == relevant ? most_sweeps : margin};
  }

  Index sweep(const Window& part, Index cell_bytes, bool in_bits) const {
    const FlatWindow window(job_, part.region);
    const auto sweep_in = [&](const auto& flat, const auto& kernel) {
      std::fill_n(flat.memory, flat.bytes(), std::byte{});
      window.put(flat, cells_.bounds(), cells_);
      const auto result = kernel(flat, part.sweeps, job_.lazy);
      window.take(flat, cells_.bounds(), cells_);
      return result;
    };
    return in_bits ? sweep_in(FlatPlanes(window.shape(), workspace_), sweep_flat_bits).last_toppling
                   : sweep_in(FlatCells{window.shape(), cell_bytes, workspace_}, sweep_flat_lanes);
  }

  const RawView cells_;
  const LatticeJob& job_;
  const LatticeGraph& graph_;
  const Rect owned_;  // in the grid's coordinates
  const std::array<bool, 3> closes_;
  std::byte* const workspace_;
};

}  // namespace

Index lattice_workspace_bytes(const LatticeGraph& graph, Extent padded, Index cell_bytes) noexcept {
  const FlatShape shape = largest_shape(graph, padded);
  return std::max(FlatPlanes::most_bytes(shape), FlatCells{shape, cell_bytes}.bytes());
}

SweepResult topple_lattice_tile(RawView cells, const LatticeJob& job, std::byte* workspace) {
  const Index last_toppling = LatticeTileRun(cells, job, workspace).run();
  return {last_toppling, !find_at_least(cells.window(job.owned), job.graph.degree()).empty()};
}

}  // namespace scree::sandpile
