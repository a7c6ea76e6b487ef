#include "scree/sandpile/head_start/payoff.hpp"

#include <algorithm>
#include <cmath>

#include "scree/sandpile/head_start/finish.hpp"
#include "scree/sandpile/head_start/hierarchy.hpp"
#include "scree/sandpile/head_start/resample.hpp"
#include "scree/sandpile/state.hpp"

namespace scree::sandpile {
namespace {

// The head start's passes over the whole grid cost as much as this many sweeps of it.
constexpr double kFixedSweeps = 6000;
// And its toppling this many for each cell across the busy part.
constexpr double kSweepsPerSide = 4;
// Less sand than this above the stable heights can't keep any grid busy for that long.
constexpr double kLeastExcess = 30000;

// Noise settles at 17/8 grains a cell.
constexpr double kDensestStaying = 2.2;

}  // namespace

bool may_guess(const Options& options) {
  return options.head_start != HeadStart::never && options.settings.order == Order::asynchronous &&
         !options.settings.iteration_limit && options.settings.variant == "starpu";
}

bool resumes_head_start(const Options& options) {
  if (!state_of(options.watch)->level) return false;
  if (options.settings.iteration_limit || options.settings.variant != "starpu")
    options.watch.checkpointer()->refuse(
        "it is in the middle of a head start, which has no iteration limit and no variants");
  return true;
}

bool large_enough_for_head_start(Extent cells, const Domain& domain) {
  return domain.breadth(cells) > 2 * kCoarsestSide;
}

bool has_sand_for_head_start(const Census& census) { return census.most_excess() >= kLeastExcess; }

bool head_start_pays(runtime::Session& session, RawView start, const Census& census, const Domain& domain) {
  if (!large_enough_for_head_start(start.extent(), domain) || !has_sand_for_head_start(census)) return false;

  const Thumbnail small = thumbnail(session, start, census);
  Options trial_options;
  trial_options.domain = domain.shrunk(small.heights.extent());
  const Odometer trial(small.heights.extent());
  trial.copy_from(topple_and_count(session, small.heights.view(), trial_options).odometer);
  const std::span counts(trial.view().row(0), trial.extent().cells());
  const auto most = static_cast<double>(*std::max_element(counts.begin(), counts.end()));
  const auto cells = static_cast<double>(start.extent().cells());
  // Local avalanches don't grow with the scale. A texture has only those unless it is too dense to stay.
  const bool too_dense = most >= 16 && static_cast<double>(census.grains) > kDensestStaying * cells;
  if (small.cropped ? !too_dense : most < 4) return false;

  // A cell topples about once a sweep, and counts grow with the square of the scale.
  const auto samples = static_cast<double>(counts.size());
  const double busy_share = 1 - static_cast<double>(std::count(counts.begin(), counts.end(), 0)) / samples;
  const double plain_sweeps = most * cells / samples * busy_share;
  const double busy_side =
      std::min(std::sqrt(busy_share * cells), static_cast<double>(domain.breadth(start.extent())));
  return plain_sweeps > 1.5 * (kFixedSweeps + kSweepsPerSide * busy_side * busy_share);
}

}  // namespace scree::sandpile
