// An avalanche goes a step at a time, from a list of the unstable cells to the next. A cell is always written to
// that list, whose end moves on only if it belongs there, so no branch depends on a height.
#include <utility>
#include <vector>

#include "codelets/avalanche/dynamics.hpp"
#include "codelets/avalanche/random.hpp"
#include "scree/geometry/grid.hpp"

namespace scree::avalanche {
namespace {

// The height is in the high byte, so a sink's can wrap round. The low bits are the cell's class: its place along
// the periodic axes and its parity, which decide how far away its neighbours are.
using GraphCell = std::uint16_t;
constexpr unsigned kGrain = 256;
constexpr unsigned kSink = 64;
constexpr unsigned kClasses = 64;

// The cells lie inside a ring of sinks.
class RingedGraph {
 public:
  explicit RingedGraph(const LatticeGraph& graph)
      : graph_(graph), pitch_(graph.x.length + 2), layer_pitch_(graph.is_solid() ? pitch_ * (graph.y.length + 2) : 0) {}

  Index size() const { return graph_.is_solid() ? layer_pitch_ * (graph_.z.length + 2) : pitch_ * (graph_.y.length + 2); }
  std::int32_t index_of(Site site) const {
    const Index layer = graph_.is_solid() ? site.row / graph_.y.length : 0;
    return static_cast<std::int32_t>((layer + 1) * layer_pitch_ + (site.row - layer * graph_.y.length + 1) * pitch_ + site.column + 1);
  }

  unsigned class_of(Site site) const {
    const auto place = [](LatticeAxis axis, Index index) { return !axis.periodic ? 0 : index == 0 ? 1 : index + 1 == axis.length ? 2 : 0; };
    const bool is_odd = description_of(graph_.lattice).alternates() && site.colour() == 1;
    return place(graph_.x, site.column) + 3 * place(graph_.y, site.row % graph_.y.length) +
           9 * place(graph_.z, site.row / graph_.y.length) + (is_odd ? 27 : 0);
  }

  std::int32_t distance(Site site, NeighbourOffset offset) const {
    const auto along = [](LatticeAxis axis, Index index, Index step) { return axis.periodic ? axis.wrapped(index + step) - index : step; };
    return static_cast<std::int32_t>(along(graph_.x, site.column, offset.right) +
                                     along(graph_.y, site.row % graph_.y.length, offset.down) * pitch_ +
                                     along(graph_.z, site.row / graph_.y.length, offset.deeper) * layer_pitch_);
  }

  // Calls `action(site, its index)`.
  template <class Action>
  void for_each_site(const Action& action) const {
    for (Site site; site.row < graph_.cells().height; ++site.row) {
      site.column = 0;
      for (std::int32_t index = index_of(site); site.column < graph_.x.length; ++site.column) action(site, index++);
    }
  }

 private:
  LatticeGraph graph_;
  Index pitch_;
  Index layer_pitch_;
};

template <unsigned kDegree, bool kIsManna>
class GraphDynamics : public Dynamics {
 public:
  GraphDynamics(const LatticeGraph& graph, std::span<const Site> sinks)
      : ringed_(graph),
        sinks_(sinks.begin(), sinks.end()),
        counts_({ringed_.size(), 1}),
        lists_({ringed_.size() + kDegree, 3}) {
    ringed_.for_each_site([&](Site site, std::int32_t /*index*/) {
      Distances& to = distances_[ringed_.class_of(site)];
      if (std::exchange(to.is_known, true)) return;
      std::ranges::transform(graph.offsets(site.colour()), to.sides.begin(), [&](NeighbourOffset offset) { return ringed_.distance(site, offset); });
    });
  }

  Index start(Stream stream, std::byte* pile) override {
    auto* cells = reinterpret_cast<GraphCell*>(pile);
    std::fill_n(cells, ringed_.size(), kSink);
    ringed_.for_each_site([&](Site site, std::int32_t index) { cells[index] = ringed_.class_of(site); });
    for (const Site sink : sinks_) cells[ringed_.index_of(sink)] = kSink;
    if (!kIsManna) draw_recurrent(Draws(stream, Use::walk, 0), cells);
    return 0;
  }

  Avalanche drop(std::byte* pile, Site site, Stream stream, Index grain) override {
    std::uint32_t* const counts = counts_.view().row(0);
    for (const std::int32_t index : std::span(lists_.view().row(2), std::exchange(area_, 0))) counts[index] = 0;
    auto* cells = reinterpret_cast<GraphCell*>(pile);
    const std::int32_t first = ringed_.index_of(site);
    cells[first] += kGrain;
    if ((cells[first] & kSink) != 0) return {.loss = 1};
    return cells[first] < kThreshold ? Avalanche{} : spread(cells, first, Draws(stream, Use::topplings, grain));
  }

  void record(std::byte* /*pile*/, Site /*site*/, View<std::uint16_t> odometer) override {
    ringed_.for_each_site([&](Site site, std::int32_t index) {
      odometer(site.row, site.column) = std::min<std::uint32_t>(counts_.view()(0, index), UINT16_MAX);
    });
  }

  HeightCounts count_heights(const std::byte* pile) const override {
    HeightCounts counts{};
    for (const GraphCell cell : std::span(reinterpret_cast<const GraphCell*>(pile), ringed_.size())) {
      if ((cell & kSink) == 0) ++counts[cell / kGrain];
    }
    return counts;
  }

  int height(const std::byte* pile, Site site) const override {
    const GraphCell cell = reinterpret_cast<const GraphCell*>(pile)[ringed_.index_of(site)];
    return (cell & kSink) != 0 ? 0 : static_cast<int>(cell / kGrain);
  }

 private:
  static constexpr unsigned kThreshold = (kIsManna ? 2 : kDegree) * kGrain;

  struct alignas(64) Distances {
    std::array<std::int32_t, kDegree> sides{};
    bool is_known = false;
  };

  const std::int32_t* sides_of(unsigned cell) const { return distances_[cell % kClasses].sides.data(); }

  Avalanche spread(GraphCell* const cells, std::int32_t first, Draws draws) {
    std::uint32_t* const counts = counts_.view().row(0);
    std::int32_t* unstable = lists_.view().row(0);
    std::int32_t* later = lists_.view().row(1);
    std::int32_t* toppled = lists_.view().row(2);
    Avalanche avalanche;
    std::uint64_t lost = 0;
    *unstable = first;
    for (Index count = 1; count > 0; std::swap(unstable, later)) {
      avalanche.topplings += count;
      ++avalanche.duration;
      std::int32_t* next = later;
      const auto give = [&](std::int32_t index) {
        const unsigned cell = cells[index] + kGrain;
        cells[index] = cell;
        lost += cell & kSink;
        *next = index;
        next += (cell & ~(kClasses - 1)) == kThreshold ? 1 : 0;
      };
      for (const std::int32_t index : std::span(unstable, count)) {
        *toppled = index;
        toppled += counts[index]++ == 0 ? 1 : 0;
        const unsigned cell = cells[index] - kThreshold;
        cells[index] = cell;
        *next = index;
        next += cell >= kThreshold ? 1 : 0;
        const std::int32_t* sides = sides_of(cell);
        if constexpr (kIsManna) {
          const unsigned both = draws.choice<kDegree * kDegree>();
          give(index + sides[both % kDegree]);
          give(index + sides[both / kDegree]);
        } else {
          for (unsigned side = 0; side < kDegree; ++side) give(index + sides[side]);
        }
      }
      count = next - later;
    }
    avalanche.area = area_ = toppled - lists_.view().row(2);
    avalanche.loss = static_cast<Index>(lost / kSink);
    return avalanche;
  }

  // Wilson's algorithm and the burning bijection, as in draws.cpp. Until the end, a cell's height is the side
  // of its parent.
  void draw_recurrent(Draws draws, GraphCell* cells) const {
    constexpr std::uint32_t kOutsideTree = UINT32_MAX;
    std::vector<std::uint32_t> depths(ringed_.size());
    std::transform(cells, cells + ringed_.size(), depths.begin(), [](GraphCell cell) { return (cell & kSink) != 0 ? 0 : kOutsideTree; });
    const auto parent_of = [&](Index index) { return index + sides_of(cells[index])[cells[index] / kGrain]; };
    for (Index first = 0; first < ringed_.size(); ++first) {
      Index joint = first;
      for (; depths[joint] == kOutsideTree; joint = parent_of(joint))
        cells[joint] = cells[joint] % kGrain + kGrain * draws.choice<kDegree>();
      std::uint32_t depth = depths[joint];
      for (Index at = first; at != joint; at = parent_of(at)) ++depth;
      for (Index at = first; at != joint; at = parent_of(at)) depths[at] = depth--;
    }
    for (Index index = 0; index < ringed_.size(); ++index) {
      const unsigned parent = cells[index] / kGrain;
      cells[index] %= kGrain;
      for (unsigned side = 0; depths[index] > 0 && side < kDegree; ++side) {
        if (depths[index + sides_of(cells[index])[side]] >= depths[index] - (side < parent ? 1 : 0)) cells[index] += kGrain;
      }
    }
  }

  const RingedGraph ringed_;
  const std::vector<Site> sinks_;
  std::array<Distances, kClasses> distances_;
  const Grid<std::uint32_t> counts_;  // of the last avalanche
  const Grid<std::int32_t> lists_;    // the unstable cells of two steps, and those with a count
  Index area_ = 0;
};

template <std::size_t kIndex = 0>
std::unique_ptr<Dynamics> dynamics_from(const LatticeGraph& graph, std::span<const Site> sinks, bool is_manna) {
  constexpr unsigned kDegree = kLattices[kIndex].degree;
  if constexpr (kIndex + 1 < kLattices.size()) {
    if (graph.degree() != kDegree) return dynamics_from<kIndex + 1>(graph, sinks, is_manna);
  }
  if (is_manna) return std::make_unique<GraphDynamics<kDegree, true>>(graph, sinks);
  return std::make_unique<GraphDynamics<kDegree, false>>(graph, sinks);
}

}  // namespace

Index cells_with_ring(const LatticeGraph& graph) { return RingedGraph(graph).size(); }

Footprint graph_footprint(const LatticeGraph& graph) {
  const Index cells = cells_with_ring(graph);
  return {round_up(cells * Index{sizeof(GraphCell)}, 8), 5 * cells * Index{sizeof(std::int32_t)}, cells / 16 | 1};
}

std::unique_ptr<Dynamics> graph_dynamics(const LatticeGraph& graph, std::span<const Site> sinks, bool is_manna) {
  return dynamics_from(graph, sinks, is_manna);
}

}  // namespace scree::avalanche
