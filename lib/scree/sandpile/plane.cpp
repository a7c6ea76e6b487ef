// Sandpiles on the unbounded plane: a grid is grown until no sand falls off it.
#include <fmt/format.h>

#include <cmath>
#include "scree/engine/fetched_rows.hpp"
#include "scree/geometry/error.hpp"
#include "scree/sandpile/head_start/hierarchy.hpp"
#include "scree/sandpile/head_start/payoff.hpp"
#include "scree/sandpile/head_start/symmetry.hpp"
#include "scree/sandpile/head_start/window.hpp"
#include "scree/sandpile/stabilise.hpp"
#include "scree/sandpile/starts.hpp"
#include "scree/sandpile/state.hpp"

namespace scree::sandpile {
namespace {

double within_reach(double width, const Settings& settings) {
  if (!settings.iteration_limit || needs_overflow_zone(settings.kernel, settings.order)) return width;
  return std::min(width, 2 * static_cast<double>(*settings.iteration_limit) *
                             static_cast<double>(reach_of_sweep(settings.order)));
}

// How many cells a pile's result is across, over the square or cube root of its grains, on each background
// that stops it. As measured, and a little more.
std::vector<double> pile_widths(LatticeKind lattice) {
  switch (lattice) {
    case LatticeKind::triangular: return {0.67, 0.71, 1.03, 1.11};
    case LatticeKind::honeycomb: return {1.16, 1.75};
    case LatticeKind::moore: return {0.52, 0.56, 0.71, 0.81, 0.9};
    case LatticeKind::cubic: return {0.84, 0.92, 1.06, 1.3, 2.0};
    default: return {pile_width(1, 0), pile_width(1, 1), pile_width(1, 2)};
  }
}

double expected_width(double grains, std::uint64_t background, const Options& options) {
  const Connectivity& joined = options.domain.connectivity();
  const std::vector<double> widths = pile_widths(joined.lattice);
  if (background >= widths.size()) {
    throw InputError(fmt::format(
        "On a background of {} or more, a pile spreads for ever: give the grid a size.", widths.size()));
  }
  return within_reach(widths[background] * (joined.is_solid() ? std::cbrt(grains) : std::sqrt(grains)),
                      options.settings);
}

// The outermost cells that sand reached have gained some and never toppled. A solid's layers are laid on each
// other.
Rect reached(const Heights& heights, std::uint64_t background, Index layer_rows) {
  const auto changed = [background](auto height) { return height != background; };
  const auto in_block = [&](Rect block) {
    Rect bounds;
    visit_unsigned(heights.view().window(block), [&](auto typed) {
      for (Index row = 0; row < typed.height(); ++row) {
        const std::span cells(typed.row(row), typed.width());
        const Index first = std::find_if(cells.begin(), cells.end(), changed) - cells.begin();
        if (first == typed.width()) continue;
        const Index end = cells.rend() - std::find_if(cells.rbegin(), cells.rend(), changed);
        bounds =
            bounds.joined(Rect{first, 0, end, 1}.placed_in({block.left, (block.top + row) % layer_rows}));
      }
    });
    return bounds;
  };
  return heights.reduce(Rect{}, in_block, [](Rect a, Rect b) { return a.joined(b); });
}

// A pile in space has the symmetries of a cube, so the window's rows also name its layers.
template <class Storage>
void crop_cube(engine::Distributed<Storage>& cube, Rect window, runtime::Session& session) {
  const Index side = cube.extent().width;
  if (side == 0) return;
  const Index kept = window.height();
  engine::Distributed<Storage> part({kept, kept * kept}, RawView(cube.view()).cell_bytes(),
                                    {session.ranks()});
  const auto source_of = [&](Index row) {
    return (window.top + row / kept) * side + window.top + row % kept;
  };
  const engine::FetchedRows rows(cube, part, [&](Rect block) {
    return engine::FetchedRows::Range{source_of(block.top), source_of(block.bottom - 1) + 1};
  });
  part.for_each_block([&](Rect block) {
    for (Index row = block.top; row < block.bottom; ++row) {
      copy_cells(rows.row(source_of(row)).window({window.left + block.left, 0, window.left + block.right, 1}),
                 part.view().window({block.left, row, block.right, row + 1}));
    }
  });
  cube = std::move(part);
}

// Where neighbours depend on the parity of a place, an array's own indices must give the right ones.
Rect with_even_corner(Rect cells, LatticeKind lattice) {
  if (description_of(lattice).alternates() && (cells.left + cells.top) % 2 != 0)
    --(cells.left != 0 ? cells.left : cells.top);
  return cells;
}

// From `grid` down to `start` and the cells that sand reached. Both are in the plane's coordinates.
void crop(Stabilised& result, Rect grid, Rect start, std::uint64_t background, LatticeKind lattice,
          runtime::Session& session) {
  const Index cells = result.heights.extent().cells();
  const Rect window = with_even_corner(
      reached(result.heights, background, grid.height()).joined(start.relative_to(grid)), lattice);
  if (cells > grid.extent().cells()) {
    crop_cube(result.heights, window, session);
    crop_cube(result.start, window, session);
    crop_cube(result.odometer, window, session);
    result.layers = window.height();
  } else {
    for (Heights* heights : {&result.heights, &result.start}) {
      if (heights->extent().cells() > 0) *heights = cropped_sand(session, heights->view(), window);
    }
    if (result.odometer.extent().cells() > 0) {
      Odometer odometer(window.extent(), {session.ranks()});
      odometer.copy_from(result.odometer, window.top, window.left);
      result.odometer = std::move(odometer);
    }
  }
  result.grains -= background * (cells - result.heights.extent().cells());
  result.place = window.placed_in(grid);
}

void check_unbounded(const Options& options) {
  if (!options.domain.is_rectangle() || options.domain.connectivity().periodic.any())
    throw InputError("The unbounded plane can't have a domain, nor periodic sides.");
}

}  // namespace

Stabilised pile_on_plane(runtime::Session& session, std::uint64_t grains, std::uint64_t background,
                         const Options& options) {
  check_unbounded(options);
  check_grains(grains);
  const runtime::Ranks& ranks = session.ranks();
  const Stage<double> saved(options.watch, &State::plane_width,
                            expected_width(static_cast<double>(grains), background, options));
  Options sized = options;
  Connectivity joined = options.domain.connectivity();
  for (double& width = *saved;; width *= 1.25) {
    const Index side = side_for_pile(width);
    joined.layers = joined.is_solid() ? side : 1;
    sized.domain = Domain().joined(joined);
    const Extent cells{side, side * joined.layers};
    const double bytes_a_cell = may_guess(options) ? head_start_bytes_per_cell(fold_of_empty(cells), options)
                                                   : bytes_per_cell(options, grains);
    ranks.require_memory(
        bytes_a_cell * static_cast<double>(side) * static_cast<double>(cells.height),
        fmt::format("A pile of {} grains on {} cells", grains, size_in_words(cells, joined)));
    Stabilised result = stabilise(
        session, with_pile(filled_start(cells, background, ranks), grains, ranks, joined.layers), sized);
    // If no sand fell off, the sink played no part.
    if (result.grains != grains + background * cells.cells()) continue;
    constexpr Rect kOrigin{0, 0, 1, 1};
    crop(result, kOrigin.grown(side / 2), kOrigin, background, joined.lattice, session);
    return result;
  }
}

Stabilised list_on_plane(runtime::Session& session, io::ArrayReader& list, const Options& options) {
  check_unbounded(options);
  const runtime::Ranks& ranks = session.ranks();
  const LatticeKind lattice = options.domain.connectivity().lattice;
  if (lattice == LatticeKind::cubic)
    throw InputError("A list has no layers, so it can't be a start on the cubic lattice.");
  const Rect box = list.list_bounds().value_or(Rect::of(list.extent()));
  check_extent(box.extent());
  Census census;
  double moving = 0;
  ranks.together([&] {
    list.read([&](Index /*row*/, Index /*column*/, std::span<const std::uint64_t> values) {
      for (const std::uint64_t grains : values) {
        census += {.grains = grains};
        moving += grains > options.domain.tallest_stable() ? static_cast<double>(grains) : 0;
      }
    });
  });
  check_grains(census.grains);
  const Stage<double> saved(options.watch, &State::plane_width, expected_width(moving, 0, options));
  for (double& width = *saved;; width = 2 * width + 16) {
    const Rect grid = with_even_corner(box.grown(static_cast<Index>(width / 2) + 4), lattice);
    Stabilised result = stabilise(session, read_start(list, grid, ranks), options);
    if (result.grains != census.grains) continue;
    crop(result, grid, box, 0, lattice, session);
    return result;
  }
}

}  // namespace scree::sandpile
