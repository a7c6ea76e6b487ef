#include "scree/sandpile/lattice/guess.hpp"

#include <atomic>
#include <cmath>

#include "codelets/sandpile/counts.hpp"
#include "scree/sandpile/lattice/cascade.hpp"
#include "scree/sandpile/lattice/coarsen.hpp"
#include "scree/sandpile/lattice/poisson.hpp"
#include "scree/sandpile/lattice/transfer.hpp"

namespace scree::sandpile::lattice {
namespace {

using Count = std::uint64_t;

// One row of the start's sand, modulo 2^64. It may have none.
class SandRows {
 public:
  SandRows(runtime::Session& session, const FoldedStart& start, const engine::DistributedView& target)
      : sign_(start.sign) {
    if (!start.sand.bounds().empty())
      rows_.emplace(engine::DistributedView(start.sand, session.ranks()), target);
  }

  void read(Index row, std::span<Count> grains) const {
    if (!rows_) return std::fill(grains.begin(), grains.end(), 0);
    convert_heights(rows_->row(row), View(grains.data(), Extent{std::ssize(grains), 1}));
    if (sign_ == Sign::minus) std::ranges::transform(grains, grains.begin(), std::negate());
  }

 private:
  Sign sign_;
  std::optional<engine::FetchedRows> rows_;
};

// The start after those topplings, which are 0 on the sinks. Sinks come out as 0.
Field<std::int64_t> toppled_by(runtime::Session& session, const FoldedStart& start,
                               const engine::DistributedView& counts) {
  const Extent cells = counts.extent();
  const LatticeGraph graph = start.domain.graph(cells);
  const std::vector<Bond> bonds = bonds_of(graph);
  Field<std::int64_t> heights = make_field<std::int64_t>(session, cells);
  const SandRows sand(session, start, heights);
  const NeighbourSums<Count> neighbours(graph, bonds, counts, heights);
  for_each_row<Count>(session, "lattice_topple_by", heights, [&](Index row, std::span<Count> received) {
    const View<Count> grains = RawView(heights.view()).as<Count>().window({0, row, cells.width, row + 1});
    sand.read(row, {grains.row(0), received.size()});
    neighbours.of_row(row, received);
    const Count* own = neighbours.own(row);
    const Count degree = graph.degree();
    for (std::size_t i = 0; i < received.size(); ++i) grains.row(0)[i] += received[i] - degree * own[i];
    start.domain.sinks({0, row, cells.width, row + 1}).clear(grains);
  });
  return heights;
}

// The bitwise or of the magnitudes.
Count bound_on(runtime::Session& session, const Field<std::int64_t>& heights) {
  std::atomic<Count> bound = 0;
  for_each_row<std::uint8_t>(session, "lattice_bound", heights, [&](Index row, auto room) {
    Count seen = 0;
    for (const std::int64_t height : std::span(heights.view().row(row), room.size()))
      seen |= height < 0 ? -static_cast<Count>(height) : height;
    if ((seen & ~bound) != 0) bound |= seen;
  });
  return session.ranks().maximum(bound.load());
}

// A sudden drop would heap sand beside the sink, where the slow, wide kernel would have to clear it. So the
// margin fades in with the distance from it.
Field<Count> drops_towards_sink(runtime::Session& session, const Domain& domain, Extent cells, Count margin) {
  constexpr Count kGentlestSlope = 12;
  const Count slope = std::max(kGentlestSlope, margin / (1 + domain.breadth(cells) / 16));
  const LatticeGraph graph = domain.graph(cells);
  Field<Count> drops = make_field<Count>(session, cells);
  using Place = std::array<Index, 2>;
  std::mutex mutex;
  std::vector<Place> front;
  for_each_row<std::uint8_t>(session, "lattice_drops", drops, [&](Index row, auto /*room*/) {
    domain.sinks({0, row, cells.width, row + 1}).for_each_live_run(0, [&](Index left, Index right) {
      std::fill_n(&drops.view()(row, left), right - left, margin);
    });
  });
  const std::vector<Bond> bonds = bonds_of(graph);
  const NeighbourSums<Count> neighbours(graph, bonds, drops, drops);
  for_each_row<Count>(session, "lattice_beside_sink", drops, [&](Index row, std::span<Count> sums) {
    neighbours.of_row(row, sums);
    for (Index column = 0; column < cells.width; ++column) {
      if (sums[column] == graph.degree() * margin || neighbours.own(row)[column] == 0) continue;
      const std::lock_guard lock(mutex);
      front.push_back({row, column});
    }
  });
  const Rect block = drops.block();
  const View<Count> own = drops.view();
  for (Count drop = slope; drop < margin; drop += slope) {
    std::vector<Place> next;
    std::vector<Place> elsewhere;
    for (const auto [row, column] : front) {
      if (!block.contains(row, column) || own(row, column) != margin) continue;
      own(row, column) = drop;
      graph.for_each_neighbour(row, column, [&](Index down, Index across) {
        if (!block.contains(down, across)) return elsewhere.push_back({down, across});
        if (own(down, across) == margin) next.push_back({down, across});
      });
    }
    front = session.ranks().concatenate(elsewhere);
    front.insert(front.end(), next.begin(), next.end());
  }
  return drops;
}

// A cell with fewer than no grains has toppled more often than its sand allows, so untoppling it never takes
// a count below zero.
struct Untoppling {
  static bool is_due(std::int64_t height) { return height < 0; }
  std::int64_t fire(std::int64_t& height) const {
    const std::int64_t times = height >= -degree ? 1 : (degree - 1 - height) / degree;
    height += degree * times;
    return -times;
  }

  std::int64_t degree;
};

}  // namespace

Density expected_density(runtime::Session& session, const FoldedStart& level,
                         std::span<const CoarseResult> results) {
  const LatticeGraph fine = level.domain.graph(level.fold.whole);
  Density density = make_field<std::int16_t>(session, fine.cells());
  LatticeGraph coarse = fine;
  for (const CoarseResult& result : results) {
    coarse = coarser_graph(coarse);
    const auto units = static_cast<float>(result.weight * kUnitsInGrain);
    Transfer(Transfer::Kind::enlarge, fine, coarse)
        .run<float>(session, {result.heights, session.ranks()}, true, density,
                    [&](Index row, std::span<const float> heights) {
                      std::int16_t* sums = density.view().row(row);
                      std::transform(
                          heights.begin(), heights.end(), sums, sums,
                          [units](float height, std::int16_t sum) {
                            return static_cast<std::int16_t>(
                                sum + static_cast<int>(units * height + std::copysign(0.5F, units)));
                          });
                    });
  }
  return density;
}

void solve_for_counts(runtime::Session& session, const FoldedStart& start, const Aim& aim,
                      const Odometer& counts) {
  Field<double> load = make_field<double>(session, counts.extent());
  const SandRows sand(session, start, load);
  const bool has_density = !aim.density.view().bounds().empty();
  for_each_row<Count>(session, "lattice_load", load, [&](Index row, std::span<Count> grains) {
    sand.read(row, grains);
    double* excess = load.view().row(row);
    for (Index i = 0; i < std::ssize(grains); ++i) {
      const double wanted = aim.more + (has_density ? aim.density.view()(row, i) / kUnitsInGrain : 0);
      excess[i] = static_cast<double>(static_cast<std::int64_t>(grains[i])) - wanted;
    }
  });
  counts.copy_from(session, solve_poisson(session, start.domain, std::move(load), aim.tolerance));
}

std::uint64_t topple_by(runtime::Session& session, const FoldedStart& start, const Odometer& counts) {
  const Field<std::int64_t> heights = toppled_by(session, start, counts);
  engine::DistributedView(start.sand, session.ranks()).copy_from(session, heights);
  return bound_on(session, heights);
}

Heights apply_guess(runtime::Session& session, const FoldedStart& start, const Odometer& guess, Count margin,
                    Counts kind) {
  const Extent cells = guess.extent();
  const LatticeGraph graph = start.domain.graph(cells);
  Field<Count> counts = drops_towards_sink(session, start.domain, cells, margin);
  const engine::FetchedRows guessed(guess, counts);
  for_each_row<Count>(session, "lattice_lower", counts, [&](Index row, std::span<Count> drops) {
    const auto* high = guessed.row_of<Count>(row);
    const std::span lowered(counts.view().row(row), drops.size());
    std::ranges::copy(lowered, drops.begin());
    if (kind == Counts::natural) return lower_counts(high, drops.data(), lowered);
    std::transform(high, high + drops.size(), drops.begin(), lowered.begin(), std::minus());
  });
  const Field<std::int64_t> heights = toppled_by(session, start, counts);
  counts = {};

  // Sinks are given more than their neighbours can take.
  const auto set_sinks = [&](std::int64_t height) {
    for_each_row<std::uint8_t>(session, "lattice_sinks", heights, [&](Index row, auto /*room*/) {
      start.domain.sinks({0, row, cells.width, row + 1}).for_each_sink_run(0, [&](Index left, Index right) {
        std::fill_n(&heights.view()(row, left), right - left, height);
      });
    });
  };
  set_sinks(INT64_MAX);
  Cascade(graph, heights, Untoppling{graph.degree()}).run(session, "lattice_untopple");
  set_sinks(0);

  Heights narrow = make_heights(cells, bound_on(session, heights) + graph.degree(), session.ranks());
  const engine::FetchedRows rows(heights, narrow);
  narrow.for_each_slice(session, "lattice_narrow", [&](Rect slice) {
    for (Index row = slice.top; row < slice.bottom; ++row)
      convert_heights(rows.row(row).window({slice.left, 0, slice.right, 1}),
                      narrow.view().window({slice.left, row, slice.right, row + 1}));
  });
  return narrow;
}

}  // namespace scree::sandpile::lattice
