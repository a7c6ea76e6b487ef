#include "scree/sandpile/head_start/window.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <mutex>

#include "scree/sandpile/head_start/holes.hpp"
#include "scree/sandpile/head_start/levels.hpp"
#include "scree/sandpile/head_start/payoff.hpp"
#include "scree/sandpile/state.hpp"

namespace scree::sandpile {
namespace {

// Of the grid. A larger window risks more, in being too small, than it saves. One that lies clear of the
// sides may have symmetries that the grid lacks.
constexpr double kLargestShare = 0.4;
constexpr double kLargestClearShare = 0.9;

Rect unstable_cells(runtime::Session& session, const Heights& start) {
  std::mutex mutex;
  Rect box;
  start.for_each_slice(session, "sandpile_find_unstable", [&](Rect slice) {
    const Rect found = find_unstable(start.view().window(slice)).placed_in(slice);
    const std::lock_guard lock(mutex);
    box = box.joined(found);
  });
  return session.ranks().fold(box, [](Rect a, Rect b) { return a.joined(b); });
}

// None on a background that is too dense to stop the sand.
std::optional<double> expected_width(runtime::Session& session, RawView start, const Census& census,
                                     Rect box) {
  const std::uint64_t in_box = take_census(session, start, box).grains;
  const auto outside = static_cast<std::uint64_t>(start.extent().cells() - box.extent().cells());
  if (census.grains - in_box > 2 * outside) return std::nullopt;
  return pile_width(std::min(static_cast<double>(in_box), census.most_excess()),
                    (census.grains - in_box + outside - 1) / outside);
}

// Whether the cells along the window's inner sides have not toppled.
bool holds_all_topplings(const Odometer& odometer, Rect window, Rect grid) {
  bool holds = true;
  const auto beyond = outermost_cells(window.grown(1));
  const auto within = outermost_cells(Rect::of(window.extent()));
  for (std::size_t side = 0; side < within.size(); ++side) {
    if (beyond[side].clipped(grid).empty()) continue;
    odometer.for_each_block(within[side],
                            [&](Rect part) { holds = holds && all_zero(odometer.view().window(part)); });
  }
  return odometer.ranks().all(holds);
}

Stabilised pasted(runtime::Session& session, Stabilised part, Rect window, const Heights& start,
                  std::uint64_t grains_outside, const Options& options) {
  Heights heights(start.extent(), part.heights.cell_bytes(), {session.ranks()});
  if (grains_outside > 0) {
    heights.for_each_slice(session, "sandpile_paste", [&](Rect slice) {
      convert_heights(start.view().window(slice), heights.view().window(slice));
    });
  }
  heights.copy_from(part.heights, -window.top, -window.left);
  part.heights = std::move(heights);
  part.grains += grains_outside;
  Odometer odometer(options.keep_odometer ? start.extent() : Extent{}, {session.ranks()});
  if (options.keep_odometer) odometer.copy_from(part.odometer, -window.top, -window.left);
  part.odometer = std::move(odometer);
  return part;
}

}  // namespace

double pile_width(double grains, std::uint64_t background) {
  constexpr std::array kMeasuredWidths{0.74, 0.96, 1.5};
  return kMeasuredWidths.at(background) * std::sqrt(grains);
}

Index side_for_pile(double width) {
  const auto least = static_cast<Index>(width) + 8;
  return round_up(least, std::max<Index>(2, static_cast<Index>(std::bit_floor<std::uint64_t>(least / 32)))) -
         1;
}

std::optional<Stabilised> stabilise_in_window(runtime::Session& session, const Heights& start,
                                              const Census& census, const Options& options) {
  const Rect grid = start.view().bounds();
  const auto cells = static_cast<double>(grid.extent().cells());
  const auto state = state_of(options.watch);
  // Observers are shown the whole grid.
  const bool may_begin = may_guess(options) && options.domain.is_open_square() &&
                         options.watch.observers().empty() && has_sand_for_head_start(census) &&
                         static_cast<double>(census.unstable_cells) < kLargestShare * cells;
  if (state->toppling ? !state->window_width || !resumes_head_start(options) : !may_begin)
    return std::nullopt;
  const Rect box = unstable_cells(session, start);
  if (static_cast<double>(box.extent().cells()) > kLargestClearShare * cells) return std::nullopt;
  const auto expected = expected_width(session, start.view(), census, box);
  if (!expected) return std::nullopt;

  const Stage<double> width(options.watch, &State::window_width, *expected);
  for (;; *width *= 1.5) {
    const Rect wanted = box.grown(side_for_pile(*width) / 2);
    const Rect window = wanted.clipped(grid);
    const bool is_clear = window == wanted;
    if (static_cast<double>(window.extent().cells()) >
            (is_clear ? kLargestClearShare : kLargestShare) * cells ||
        !options.domain.sinks(window).pruned().none())
      return std::nullopt;
    Heights part = cropped_sand(session, start.view(), window);
    const Census in_part = take_census(session, part.view());
    if (!is_resuming(options.watch) && options.head_start != HeadStart::always &&
        !head_start_pays(session, part.view(), in_part))
      return std::nullopt;

    Options inner = options;
    inner.domain = {};
    inner.keep_odometer = options.keep_odometer || !is_clear;
    Stabilised result = stabilise_by_levels(session, part.view(), in_part, inner);
    part = {};
    if (result.grains == in_part.grains ||
        (inner.keep_odometer && holds_all_topplings(result.odometer, window, grid)))
      return pasted(session, std::move(result), window, start, census.grains - in_part.grains, options);
  }
}

}  // namespace scree::sandpile
