// An avalanche goes a step at a time, from a list of the unstable cells to the next. A step has two passes:
// the cells topple and list where their grains go, and then those arrive. A cell is always written to a list,
// whose end moves on only if it belongs there, so no branch depends on a height.
#include <utility>
#include <vector>

#include "codelets/avalanche/dynamics.hpp"
#include "codelets/avalanche/random.hpp"
#include "scree/geometry/grid.hpp"

namespace scree::avalanche {
namespace {

// A sink waits one grain short of toppling, so that it is listed when it gets any. Other cells have a class:
// their place along the periodic axes and their parity, which decide how far away their neighbours are.
struct GraphCell {
  std::uint8_t height;
  std::uint8_t kind;
};
constexpr std::uint8_t kClasses = 54;
constexpr std::uint8_t kSink = kClasses;

// An index of a cell, or modulo 2^32 the distance between two.
using Place = std::uint32_t;

// The cells lie inside a ring of sinks.
class RingedGraph {
 public:
  explicit RingedGraph(const LatticeGraph& graph)
      : graph_(graph),
        pitch_(graph.x.length + 2),
        layer_pitch_(graph.is_solid() ? pitch_ * (graph.y.length + 2) : 0) {}

  Index size() const {
    return graph_.is_solid() ? layer_pitch_ * (graph_.z.length + 2) : pitch_ * (graph_.y.length + 2);
  }
  Place index_of(Site site) const {
    const Index layer = graph_.is_solid() ? site.row / graph_.y.length : 0;
    return static_cast<Place>((layer + 1) * layer_pitch_ + (site.row - layer * graph_.y.length + 1) * pitch_ +
                              site.column + 1);
  }

  unsigned class_of(Site site) const {
    const auto place = [](LatticeAxis axis, Index index) {
      return !axis.periodic ? 0 : index == 0 ? 1 : index + 1 == axis.length ? 2 : 0;
    };
    const bool is_odd = description_of(graph_.lattice).alternates() && site.colour() == 1;
    return place(graph_.x, site.column) + 3 * place(graph_.y, site.row % graph_.y.length) +
           9 * place(graph_.z, site.row / graph_.y.length) + (is_odd ? 27 : 0);
  }

  Place distance(Site site, NeighbourOffset offset) const {
    const auto along = [](LatticeAxis axis, Index index, Index step) {
      return axis.periodic ? axis.wrapped(index + step) - index : step;
    };
    return static_cast<Place>(along(graph_.x, site.column, offset.right) +
                              along(graph_.y, site.row % graph_.y.length, offset.down) * pitch_ +
                              along(graph_.z, site.row / graph_.y.length, offset.deeper) * layer_pitch_);
  }

  // Calls `action(site, its index)`.
  template <class Action>
  void for_each_site(const Action& action) const {
    for (Site site; site.row < graph_.cells().height; ++site.row) {
      site.column = 0;
      for (Place index = index_of(site); site.column < graph_.x.length; ++site.column) action(site, index++);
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
    std::array<bool, kClasses> is_known{};
    ringed_.for_each_site([&](Site site, Place /*index*/) {
      const unsigned kind = ringed_.class_of(site);
      if (std::exchange(is_known[kind], true)) return;
      for (unsigned side = 0; side < kDegree; ++side)
        sides_[kind][side] = ringed_.distance(site, graph.offsets(site.colour())[side]);
      for (unsigned both = 0; both < kPairs; ++both)
        pairs_[kind][both] = {sides_[kind][both % kDegree], sides_[kind][both / kDegree]};
    });
  }

  Index start(Stream stream, std::byte* pile) override {
    auto* cells = reinterpret_cast<GraphCell*>(pile);
    std::fill_n(cells, ringed_.size(), kWaitingSink);
    ringed_.for_each_site([&](Site site, Place index) {
      cells[index] = {0, static_cast<std::uint8_t>(ringed_.class_of(site))};
    });
    for (const Site sink : sinks_) cells[ringed_.index_of(sink)] = kWaitingSink;
    if (!kIsManna) draw_recurrent(Draws(stream, Use::walk, 0), cells);
    return 0;
  }

  Avalanche drop(std::byte* pile, Site site, Stream stream, Index grain) override {
    std::uint32_t* const counts = counts_.view().row(0);
    for (const Place index : std::span(lists_.view().row(2), std::exchange(area_, 0))) counts[index] = 0;
    auto* cells = reinterpret_cast<GraphCell*>(pile);
    const Place first = ringed_.index_of(site);
    return ++cells[first].height < kSent ? Avalanche{}
                                         : spread(cells, first, Draws(stream, Use::topplings, grain));
  }

  void record(std::byte* /*pile*/, Site /*site*/, View<std::uint16_t> odometer) override {
    ringed_.for_each_site([&](Site site, Place index) {
      odometer(site.row, site.column) = std::min<std::uint32_t>(counts_.view()(0, index), UINT16_MAX);
    });
  }

  HeightCounts count_heights(const std::byte* pile) const override {
    HeightCounts counts{};
    for (const GraphCell cell : std::span(reinterpret_cast<const GraphCell*>(pile), ringed_.size()))
      counts[cell.height] += cell.kind != kSink ? 1 : 0;
    return counts;
  }

  int height(const std::byte* pile, Site site) const override {
    const GraphCell cell = reinterpret_cast<const GraphCell*>(pile)[ringed_.index_of(site)];
    return cell.kind == kSink ? 0 : cell.height;
  }

 private:
  static constexpr unsigned kSent = kIsManna ? 2 : kDegree;  // by a toppling
  static constexpr unsigned kPairs = kDegree * kDegree;
  static constexpr GraphCell kWaitingSink{kSent - 1, kSink};
  static constexpr std::size_t kAtOnce = 256;

  // For both directions of a toppling. Where those don't divide a byte evenly, 32 bits make them even enough.
  using Draw = std::conditional_t<std::has_single_bit(kDegree), std::uint8_t, std::uint32_t>;
  using Targets = std::array<Place, kSent>;

  // The ends of the lists.
  struct Ends {
    Place* unstable;
    Place* toppled;
    Targets* targets;
    Index loss;
  };

  Avalanche spread(GraphCell* cells, Place first, Draws draws) {
    Ends ends{lists_.view().row(0), lists_.view().row(2), nullptr, 0};
    Avalanche avalanche;
    *ends.unstable++ = first;
    for (Index turn = 0; ends.unstable > lists_.view().row(turn); turn = 1 - turn) {
      std::span<const Place> due(lists_.view().row(turn), ends.unstable);
      ends.unstable = lists_.view().row(1 - turn);
      const Index before = avalanche.topplings;
      for (std::size_t count = 0; !due.empty(); due = due.subspan(count)) {
        count = std::min(due.size(), kAtOnce);
        constexpr std::size_t kInWord = 8 / sizeof(Draw);
        for (std::size_t i = 0; kIsManna && i < count; i += kInWord) {
          const std::uint64_t word = draws.word();
          std::memcpy(&draws_[i], &word, sizeof(word));
        }
        topple(cells, due.first(count), ends);
        avalanche.topplings += ends.targets - targets_.data();
        ends.unstable = receive(cells, {targets_.data(), ends.targets}, ends.unstable);
      }
      avalanche.duration += avalanche.topplings > before ? 1 : 0;
      if (before >> 20 != avalanche.topplings >> 20) check_in();
    }
    avalanche.area = area_ = ends.toppled - lists_.view().row(2);
    avalanche.loss = ends.loss;
    return avalanche;
  }

  [[gnu::noinline]] void topple(GraphCell* cells, std::span<const Place> due, Ends& ends) {
    std::uint32_t* const counts = counts_.view().row(0);
    Place* unstable = ends.unstable;
    Place* toppled = ends.toppled;
    Targets* targets = targets_.data();
    for (std::size_t i = 0; i < due.size(); ++i) {
      const Place index = due[i];
      const std::size_t kind = cells[index].kind;
      const unsigned height = cells[index].height;
      if (kind == kSink) [[unlikely]] {
        ends.loss += height - kWaitingSink.height;
        cells[index] = kWaitingSink;
        continue;
      }
      cells[index].height = height - kSent;
      const std::uint32_t earlier = counts[index]++;
      Targets to;
      if constexpr (kIsManna) {
        to = pairs_[kind][sizeof(Draw) == 1 ? draws_[i] % kPairs : std::uint64_t{draws_[i]} * kPairs >> 32];
      } else {
        to = sides_[kind];
      }
      for (Place& place : to) place += index;
      *targets++ = to;
      *toppled = *unstable = index;
      toppled += earlier == 0 ? 1 : 0;
      unstable += height >= 2 * kSent ? 1 : 0;
    }
    ends = {unstable, toppled, targets, ends.loss};
  }

  [[gnu::noinline]] static Place* receive(GraphCell* cells, std::span<const Targets> sent, Place* unstable) {
    for (const Targets targets : sent) {
      std::array<unsigned, kSent> before{};
      for (unsigned grain = 0; grain < kSent; ++grain) before[grain] = cells[targets[grain]].height++;
      for (unsigned grain = 0; grain < kSent; ++grain) {
        *unstable = targets[grain];
        unstable += before[grain] == kSent - 1 ? 1 : 0;
      }
    }
    return unstable;
  }

  // Wilson's algorithm and the burning bijection, as in draws.cpp. Until the end, a cell's height is the side
  // of its parent.
  void draw_recurrent(Draws draws, GraphCell* cells) const {
    constexpr std::uint32_t kOutsideTree = UINT32_MAX;
    std::vector<std::uint32_t> depths(ringed_.size());
    std::transform(cells, cells + ringed_.size(), depths.begin(),
                   [](GraphCell cell) { return cell.kind == kSink ? 0 : kOutsideTree; });
    const auto beside = [&](Place index, unsigned side) -> Place {
      return index + sides_[cells[index].kind][side];
    };
    const auto parent_of = [&](Place index) { return beside(index, cells[index].height); };
    for (Place first = 0; first < ringed_.size(); ++first) {
      if (first % 1024 == 0) check_in();
      Place joint = first;
      for (; depths[joint] == kOutsideTree; joint = parent_of(joint))
        cells[joint].height = (draws.word() >> 32) * kDegree >> 32;
      std::uint32_t depth = depths[joint];
      for (Place at = first; at != joint; at = parent_of(at)) ++depth;
      for (Place at = first; at != joint; at = parent_of(at)) depths[at] = depth--;
    }
    for (Place index = 0; index < ringed_.size(); ++index) {
      if (index % 1024 == 0) check_in();
      if (cells[index].kind == kSink) continue;
      const unsigned parent = std::exchange(cells[index].height, 0);
      for (unsigned side = 0; side < kDegree; ++side)
        cells[index].height += depths[beside(index, side)] >= depths[index] - (side < parent ? 1 : 0) ? 1 : 0;
    }
  }

  const RingedGraph ringed_;
  const std::vector<Site> sinks_;
  // For each class, the distance to each neighbour, and to each two.
  std::array<std::array<Place, kDegree>, kClasses> sides_{};
  std::array<std::array<std::array<Place, 2>, kPairs>, kClasses> pairs_{};
  const Grid<std::uint32_t> counts_;  // of the last avalanche
  const Grid<Place> lists_;           // the unstable cells of two steps, and those with a count
  Index area_ = 0;
  std::array<Draw, kAtOnce> draws_{};
  std::array<Targets, kAtOnce> targets_{};
};

template <std::size_t kIndex = 0>
std::unique_ptr<Dynamics> dynamics_from(const LatticeGraph& graph, std::span<const Site> sinks,
                                        bool is_manna) {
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
  return {round_up(cells * Index{sizeof(GraphCell)}, 8), 5 * cells * Index{sizeof(Place)}, cells / 16 | 1};
}

std::unique_ptr<Dynamics> graph_dynamics(const LatticeGraph& graph, std::span<const Site> sinks,
                                         bool is_manna) {
  return dynamics_from(graph, sinks, is_manna);
}

}  // namespace scree::avalanche
