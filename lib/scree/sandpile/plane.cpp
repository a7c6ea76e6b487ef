// Sandpiles on the unbounded plane: a grid is grown until no sand falls off it.
#include <fmt/format.h>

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

// The outermost cells that sand reached have gained some and never toppled.
Rect reached(const Heights& heights, std::uint64_t background) {
  const auto changed = [background](auto height) { return height != background; };
  const auto in_block = [&](Rect block) {
    Rect bounds;
    visit_unsigned(heights.view().window(block), [&](auto typed) {
      for (Index row = 0; row < typed.height(); ++row) {
        const std::span cells(typed.row(row), typed.width());
        const Index first = std::find_if(cells.begin(), cells.end(), changed) - cells.begin();
        if (first < typed.width())
          bounds = bounds.joined(
              {first, row, cells.rend() - std::find_if(cells.rbegin(), cells.rend(), changed), row + 1});
      }
    });
    return bounds.placed_in(block);
  };
  return heights.reduce(Rect{}, in_block, [](Rect a, Rect b) { return a.joined(b); });
}

// From `grid` down to `start` and the cells that sand reached. Both are in the plane's coordinates.
void crop(Stabilised& result, Rect grid, Rect start, std::uint64_t background, runtime::Session& session) {
  const Rect window = reached(result.heights, background).joined(start.relative_to(grid));
  for (Heights* heights : {&result.heights, &result.start}) {
    if (heights->extent().cells() > 0) *heights = cropped_sand(session, heights->view(), window);
  }
  if (result.odometer.extent().cells() > 0) {
    Odometer odometer(window.extent(), {session.ranks()});
    odometer.copy_from(result.odometer, window.top, window.left);
    result.odometer = std::move(odometer);
  }
  result.grains -= background * (grid.extent().cells() - window.extent().cells());
  result.place = window.placed_in(grid);
}

void check_unbounded(const Options& options) {
  if (!options.domain.is_rectangle()) throw InputError("The unbounded plane can't have a domain.");
}

}  // namespace

Stabilised pile_on_plane(runtime::Session& session, std::uint64_t grains, std::uint64_t background,
                         const Options& options) {
  if (background >= kTallestStable) {
    throw InputError("On a background of 3 or more, a pile spreads for ever: give the grid a size.");
  }
  check_unbounded(options);
  check_grains(grains);
  const runtime::Ranks& ranks = session.ranks();
  const Stage<double> saved(
      options.watch, &State::plane_width,
      within_reach(pile_width(static_cast<double>(grains), background), options.settings));
  for (double& width = *saved;; width *= 1.25) {
    const Index side = side_for_pile(width);
    const Extent cells{side, side};
    const double bytes_a_cell = may_guess(options) ? head_start_bytes_per_cell(fold_of_empty(cells), options)
                                                   : bytes_per_cell(options, grains);
    ranks.require_memory(bytes_a_cell * static_cast<double>(side) * static_cast<double>(side),
                         fmt::format("A pile of {} grains on {}x{} cells", grains, side, side));
    Stabilised result =
        stabilise(session, with_pile(filled_start(cells, background, ranks), grains, ranks), options);
    // If no sand fell off, the sink played no part.
    if (result.grains != grains + background * cells.cells()) continue;
    constexpr Rect kOrigin{0, 0, 1, 1};
    crop(result, kOrigin.grown(side / 2), kOrigin, background, session);
    return result;
  }
}

Stabilised list_on_plane(runtime::Session& session, io::ArrayReader& list, const Options& options) {
  check_unbounded(options);
  const runtime::Ranks& ranks = session.ranks();
  const Rect box = list.list_bounds().value_or(Rect::of(list.extent()));
  check_extent(box.extent());
  Census census;
  double moving = 0;
  ranks.together([&] {
    list.read([&](Index /*row*/, Index /*column*/, std::span<const std::uint64_t> values) {
      for (const std::uint64_t grains : values) {
        census += {.grains = grains};
        moving += grains > kTallestStable ? static_cast<double>(grains) : 0;
      }
    });
  });
  check_grains(census.grains);
  const Stage<double> saved(options.watch, &State::plane_width,
                            within_reach(pile_width(moving, 0), options.settings));
  for (double& width = *saved;; width = 2 * width + 16) {
    const Rect grid = box.grown(static_cast<Index>(width / 2) + 4);
    Stabilised result = stabilise(session, read_start(list, grid, ranks), options);
    if (result.grains != census.grains) continue;
    crop(result, grid, box, 0, session);
    return result;
  }
}

}  // namespace scree::sandpile
