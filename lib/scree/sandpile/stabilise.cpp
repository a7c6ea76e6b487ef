#include "scree/sandpile/stabilise.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <cmath>

#include "scree/geometry/error.hpp"
#include "scree/sandpile/head_start/finish.hpp"
#include "scree/sandpile/head_start/levels.hpp"
#include "scree/sandpile/head_start/payoff.hpp"
#include "scree/sandpile/starts.hpp"

namespace scree::sandpile {
namespace {

bool may_guess(const Options& options) {
  return options.head_start != HeadStart::never && options.settings.order == Order::asynchronous &&
         !options.settings.iteration_limit && options.settings.variant == "starpu";
}

bool resumes_head_start(const Options& options) {
  if (!options.watch.holds("level")) return false;
  if (options.settings.iteration_limit || options.settings.variant != "starpu")
    options.watch.keeper->refuse(
        "it is in the middle of a head start, which has no iteration limit and no variants");
  return true;
}

void require_memory(const runtime::Ranks& ranks, Extent cells, double bytes_per_cell,
                    std::string_view purpose) {
  ranks.require_memory(bytes_per_cell * static_cast<double>(cells.width) * static_cast<double>(cells.height),
                       fmt::format("{} {}x{} cells", purpose, cells.width, cells.height));
}

Stabilised trimmed(Stabilised result, Heights start, const Options& options) {
  if (options.keep_start) result.start = std::move(start);
  if (!options.keep_odometer) result.odometer = {};
  return result;
}

// The pile's own cell counts as reached. The outermost others have gained sand and never toppled.
Rect reached(RawView heights, std::uint64_t background, const runtime::Ranks& ranks) {
  const Rect own = ranks.own_rows(heights.extent());
  Rect bounds{heights.width() / 2, heights.height() / 2, heights.width() / 2 + 1, heights.height() / 2 + 1};
  visit_unsigned(heights, [&](auto typed) {
    const auto changed = [background](auto height) { return height != background; };
    for (Index row = own.top; row < own.bottom; ++row) {
      const Index first =
          std::find_if(typed.row(row), typed.row(row) + typed.width(), changed) - typed.row(row);
      // A pile is the same from either side.
      bounds = bounds.joined({first, row, typed.width() - first, row + 1});
    }
  });
  return ranks.fold(bounds, [](Rect a, Rect b) { return a.joined(b); });
}

void crop(Stabilised& result, Rect window, const runtime::Ranks& ranks) {
  for (Heights* heights : {&result.heights, &result.start}) {
    if (heights->extent().cells() > 0) *heights = cropped(heights->view(), window, ranks);
  }
  if (result.odometer.extent().cells() > 0)
    result.odometer = Odometer(cropped(result.odometer.view(), window, ranks));
}

}  // namespace

void check_room_for_head_start(Extent cells, const Options& options, const runtime::Ranks& ranks) {
  check_extent(cells);
  if (may_guess(options) && large_enough_for_head_start(cells))
    require_memory(ranks, cells, kHeadStartBytesPerCell, "The head start on");
}

Stabilised stabilise(runtime::Session& session, Heights start, const Options& options) {
  const Extent cells = start.extent();
  check_extent(cells);
  const Census census = take_census(session, start.view());
  check_grains(census.grains);
  const auto would_guess = [&] {
    return may_guess(options) &&
           (options.head_start == HeadStart::always || head_start_pays(session, start.view(), census));
  };
  if (is_resuming(options.watch) ? resumes_head_start(options) : would_guess()) {
    check_room_for_head_start(cells, options, session.ranks());
    Stabilised result = stabilise_by_levels(session, start.view(), census, options);
    return trimmed(std::move(result), std::move(start), options);
  }
  if (!options.keep_start && !options.keep_odometer) {
    return {topple(session, std::move(start), options.settings, announce(options, "toppling"), {}, census,
                   options.watch)};
  }
  require_memory(session.ranks(), cells, static_cast<double>(sizeof(std::uint64_t) + 1 + start.cell_bytes()),
                 "The odometer of");
  Stabilised result = topple_and_count(session, start.view(), options);
  return trimmed(std::move(result), std::move(start), options);
}

Stabilised identity(runtime::Session& session, Extent cells, const Options& options) {
  check_extent(cells);
  if (options.settings.iteration_limit) throw InputError("The identity can't stop at an iteration limit.");
  const engine::Watch& watch = options.watch;
  const bool guesses =
      may_guess(options) && (options.head_start == HeadStart::always || large_enough_for_head_start(cells));
  if (guesses) check_room_for_head_start(cells, options, session.ranks());
  // One climb, where the definition would take two.
  if (is_resuming(watch) ? !watch.holds("first_iterations") && resumes_head_start(options)
                         : guesses && !options.keep_start && !options.keep_odometer)
    return trimmed(identity_by_levels(session, cells, options), {}, options);

  Index first_iterations = 0;
  Heights second_start;
  const std::array kept{watch.keep("first_iterations", first_iterations),
                        watch.keep("second_start", second_start)};
  if (first_iterations == 0) {
    constexpr std::uint8_t kTwiceStable = 2 * kTallestStable;
    Options inner = options;
    inner.keep_start = inner.keep_odometer = false;
    inner.watch = watch.unseen();
    Stabilised first = stabilise(session, filled_start(cells, kTwiceStable, session.ranks()), inner);
    const Rect own = session.ranks().own_rows(cells);
    visit_unsigned(first.heights.view(), [&](auto typed) {
      for (auto& height : std::span(typed.row(own.top), own.extent().cells())) height = kTwiceStable - height;
    });
    first_iterations = first.iterations;
    second_start = std::move(first.heights);
  }
  Stabilised second = stabilise(session, converted(second_start.view(), 1, session.ranks()), options);
  second.iterations += first_iterations;
  return second;
}

Stabilised pile_on_plane(runtime::Session& session, std::uint64_t grains, std::uint64_t background,
                         const Options& options) {
  // A pile's width over the root of its grains, as measured on each background, and a little more.
  constexpr std::array kWidths{0.74, 0.96, 1.5};
  if (background >= kWidths.size()) {
    throw InputError("On a background of 3 or more, a pile spreads for ever: give the grid a size.");
  }
  check_grains(grains);
  double width = kWidths[background] * std::sqrt(static_cast<double>(grains));
  if (const auto limit = options.settings.iteration_limit;
      limit && !needs_overflow_zone(options.settings.kernel, options.settings.order)) {
    width = std::min(
        width, 2 * static_cast<double>(*limit) * static_cast<double>(reach_of_sweep(options.settings.order)));
  }
  const engine::Kept kept = options.watch.keep("plane_width", width);
  for (;; width *= 1.25) {
    // One less than a multiple of a power of two keeps the pile on a single cell at the coarser levels.
    const auto least = static_cast<Index>(width) + 8;
    const Index side =
        round_up(least, std::max<Index>(2, static_cast<Index>(std::bit_floor<std::uint64_t>(least / 32)))) -
        1;
    const Extent cells{side, side};
    require_memory(session.ranks(), cells,
                   may_guess(options) ? kHeadStartBytesPerCell : static_cast<double>(bytes_to_hold(grains)),
                   fmt::format("A pile of {} grains on", grains));
    Stabilised result = stabilise(
        session, with_pile(filled_start(cells, background, session.ranks()), grains, session.ranks()),
        options);
    // If no sand fell off, the sink played no part.
    if (result.grains != grains + background * cells.cells()) continue;
    const Rect window = reached(result.heights.view(), background, session.ranks());
    crop(result, window, session.ranks());
    result.grains = grains + background * window.extent().cells();
    return result;
  }
}

}  // namespace scree::sandpile
