#include "scree/sandpile/head_start/translation.hpp"

#include <atomic>

#include "scree/engine/fetched_rows.hpp"
#include "scree/sandpile/head_start/payoff.hpp"
#include "scree/sandpile/head_start/symmetry.hpp"

namespace scree::sandpile {
namespace {

// Whether each cell equals the one at that offset.
bool repeats(runtime::Session& session, const Heights& start, const LatticeGraph& graph,
             NeighbourOffset shift) {
  const engine::FetchedRows rows(start, start, 2 * graph.row_reach());
  return holds_everywhere(session, start, start.view().bounds(), [&](Rect piece) {
    piece.right = std::min(piece.right, graph.x.length - shift.right);
    for (Index row = piece.top; row < piece.bottom && !piece.empty(); ++row) {
      const Rect cells{piece.left, 0, piece.right, 1};
      if (!same_cells(rows.row(row).window(cells),
                      rows.row(graph.row_towards(row, shift)).window(cells.placed_in({shift.right, 0}))))
        return false;
    }
    return true;
  });
}

// Cuts it down, or repeats it, along each axis.
template <class Storage>
engine::Distributed<Storage> resized(runtime::Session& session, const engine::Distributed<Storage>& source,
                                     const LatticeGraph& from, const LatticeGraph& to) {
  if (source.extent().cells() == 0) return {};
  engine::Distributed<Storage> target(to.cells(), RawView(source.view()).cell_bytes(), {session.ranks()});
  const Index slabs = from.cells().height / from.row_reach();
  const Index new_slabs = to.cells().height / to.row_reach();
  const engine::FetchedRows rows(source, target, [&](Rect block) {
    if (slabs != new_slabs)
      return engine::FetchedRows::Range{0, std::min(slabs, new_slabs) * from.row_reach()};
    return engine::FetchedRows::Range{block.top / to.row_reach() * from.row_reach(),
                                      divide_up(block.bottom, to.row_reach()) * from.row_reach()};
  });
  target.for_each_slice(session, "sandpile_repeat", [&](Rect slice) {
    visit_unsigned(target.view(), [&]<class Cell>(View<Cell> cells) {
      for (Index row = slice.top; row < slice.bottom; ++row) {
        const Cell* period = rows.row_of<Cell>(row / to.y.length % from.z.length * from.y.length +
                                               row % to.y.length % from.y.length);
        Cell* out = &cells(row, slice.left);
        const Index first = std::min(slice.width(), from.x.length);
        for (Index i = 0; i < first; ++i) out[i] = period[(slice.left + i) % from.x.length];
        for (Index done = first; done < slice.width(); done *= 2)
          std::copy_n(out, std::min(done, slice.width() - done), out + done);
      }
    });
  });
  return target;
}

}  // namespace

std::optional<Stabilised> solve_one_period(runtime::Session& session, const Heights& start,
                                           const Options& options, const Solve& solve) {
  const Settings& settings = options.settings;
  const Domain& domain = options.domain;
  // Hooks and the user's tiles are about the whole grid.
  if (!domain.connectivity().periodic.any() || !domain.is_rectangle() || !may_guess(options) ||
      !options.watch.empty() || settings.tile_width || settings.tile_height ||
      !(options.head_start == HeadStart::always || large_enough_for_head_start(start.extent(), domain)))
    return std::nullopt;
  const LatticeGraph whole = domain.graph(start.extent());
  LatticeGraph part = whole;
  const auto shorten = [&](LatticeAxis& axis, int NeighbourOffset::*along) {
    NeighbourOffset shift;
    shift.*along = axis.length % 2 == 0 ? 2 : 1;
    if (axis.periodic && axis.length > 2 && repeats(session, start, whole, shift)) axis.length = shift.*along;
  };
  shorten(part.x, &NeighbourOffset::right);
  shorten(part.y, &NeighbourOffset::down);
  shorten(part.z, &NeighbourOffset::deeper);
  if (part.cells() == whole.cells()) return std::nullopt;

  Options inner = options;
  inner.domain = Domain().joined(part.connectivity());
  Stabilised result = solve(resized(session, start, whole, part), inner);
  result.heights = resized(session, result.heights, part, whole);
  result.start = resized(session, result.start, part, whole);
  result.odometer = resized(session, result.odometer, part, whole);
  result.grains *= whole.cells().cells() / part.cells().cells();
  return result;
}

}  // namespace scree::sandpile
