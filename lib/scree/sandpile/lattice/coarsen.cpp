#include "scree/sandpile/lattice/coarsen.hpp"

#include "scree/sandpile/head_start/resample.hpp"
#include "scree/sandpile/lattice/transfer.hpp"

namespace scree::sandpile::lattice {
namespace {

// The coarse cell that is nearest to a fine one. There are two if it lies midway.
std::array<Index, 2> nearest_cells(Index index, LatticeAxis fine, LatticeAxis coarse) {
  const auto [before, past] = place_among(index, fine, coarse);
  return {coarse.wrapped(before + (past > 0.5 ? 1 : 0)), coarse.wrapped(before + (past >= 0.5 ? 1 : 0))};
}

Domain coarser_domain(const Domain& domain, const LatticeGraph& fine, const LatticeGraph& coarse) {
  if (domain.is_rectangle()) return Domain().joined(coarse.connectivity());
  const Extent cells = coarse.cells();
  std::vector<bool> is_sink(cells.cells());
  std::vector<std::array<Index, 2>> columns(fine.x.length);
  for (Index column = 0; column < fine.x.length; ++column)
    columns[column] = nearest_cells(column, fine.x, coarse.x);
  for (Index row = 0; row < fine.cells().height; ++row) {
    for (const Index layer : nearest_cells(row / fine.y.length, fine.z, coarse.z)) {
      for (const Index in_layer : nearest_cells(row % fine.y.length, fine.y, coarse.y)) {
        if (std::min(layer, in_layer) < 0) continue;
        const Index first = (layer * coarse.y.length + in_layer) * cells.width;
        domain.sinks({0, row, fine.x.length, row + 1}).for_each_sink_run(0, [&](Index left, Index right) {
          for (Index column = left; column < right; ++column) {
            for (const Index nearest : columns[column]) {
              if (nearest >= 0) is_sink[first + nearest] = true;
            }
          }
        });
      }
    }
  }
  const auto draw = [&](const Domain::AddRun& add) {
    for (Index at = 0; at < cells.cells(); ++at) {
      if (!is_sink[at]) add(at / cells.width, at % cells.width, at % cells.width + 1);
    }
  };
  return Domain(cells, draw).joined(coarse.connectivity());
}

void average(runtime::Session& session, const engine::DistributedView& fine, const LatticeGraph& from,
             const Heights& coarse, const LatticeGraph& to) {
  const Rect block = coarse.block();
  Transfer(Transfer::Kind::average, from, to)
      .run<double>(session, fine, true, coarse, [&](Index row, std::span<const double> means) {
        visit_unsigned(coarse.view(), [&](auto typed) {
          for (Index column = block.left; column < block.right; ++column)
            typed(row, column) = dithered(means[column], row, column);
        });
      });
}

// Of the two or so fine cells along each axis, a hash picks one, so that a texture doesn't beat with the
// spacing.
void sample(runtime::Session& session, const engine::DistributedView& fine, const LatticeGraph& from,
            const Heights& coarse, const LatticeGraph& to) {
  const auto picked = [](Index index, Index choice, LatticeAxis wide, LatticeAxis narrow) {
    return std::min(wide.length - 1,
                    index * wide.length / narrow.length + (wide.length > narrow.length ? choice & 1 : 0));
  };
  const auto source_row = [&](Index row, Index choice) {
    return picked(row / to.y.length, choice / 2, from.z, to.z) * from.y.length +
           picked(row % to.y.length, choice, from.y, to.y);
  };
  const engine::FetchedRows rows(fine, coarse, [&](Rect block) {
    return engine::FetchedRows::Range{source_row(block.top, 0) - from.row_reach(),
                                      source_row(block.bottom - 1, 3) + from.row_reach()};
  });
  std::vector<std::array<Index, 2>> columns(to.x.length);
  for (Index i = 0; i < to.x.length; ++i)
    columns[i] = {picked(i, 0, from.x, to.x), picked(i, 1, from.x, to.x)};
  coarse.for_each_slice(session, "lattice_sample", [&](Rect slice) {
    visit_unsigned(coarse.view(), [&]<class Cell>(View<Cell> typed) {
      for (Index row = slice.top; row < slice.bottom; ++row) {
        std::array<const Cell*, 4> sources{};
        for (Index choice = 0; choice < 4; ++choice)
          sources[choice] = rows.row_of<Cell>(source_row(row, choice));
        for (Index column = slice.left; column < slice.right; ++column) {
          constexpr std::uint64_t kGolden = 0x9E3779B97F4A7C15;
          const std::uint64_t mixed = (row * to.x.length + column) * kGolden;
          const std::uint64_t choice = (mixed ^ mixed >> 32) * kGolden >> 61;
          typed(row, column) = sources[choice / 2][columns[column][choice % 2]];
        }
      }
    });
  });
}

}  // namespace

LatticeGraph coarser_graph(const LatticeGraph& fine) {
  LatticeGraph coarse = fine;
  for (LatticeAxis* axis : {&coarse.x, &coarse.y, &coarse.z}) {
    if (!axis->periodic || axis->length > kCoarsestSide / 4) axis->length = halved({axis->length, 1}).width;
  }
  return coarse;
}

Level coarser_level(runtime::Session& session, const Level& fine, bool has_peaks) {
  const runtime::Ranks& ranks = session.ranks();
  const LatticeGraph from = fine.domain.graph(fine.fold.whole);
  const LatticeGraph to = coarser_graph(from);
  Level level{{{to.cells()}, coarser_domain(fine.domain, from, to)},
              Heights(to.cells(), fine.sand.cell_bytes(), {ranks})};
  level.sand = level.storage.view();
  (has_peaks ? average : sample)(session, {fine.sand, ranks}, from, level.storage, to);
  level.domain.clear_outside(level.sand, ranks);
  return level;
}

}  // namespace scree::sandpile::lattice
