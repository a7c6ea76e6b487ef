#include "scree/sandpile/head_start/payoff.hpp"

#include <algorithm>
#include <cmath>

#include "scree/sandpile/head_start/finish.hpp"
#include "scree/sandpile/head_start/hierarchy.hpp"
#include "scree/sandpile/head_start/resample.hpp"
#include "scree/sandpile/lattice/coarsen.hpp"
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

// The passes know no symmetries there, and solve for the odometer too.
constexpr double kFixedSweepsOnLattice = 15000;
// Tall piles take the wide kernel, whose sweeps cost so many more.
constexpr double kTallSweep = 5;

// The coarsest level is toppled, and its time is scaled up.
bool pays_on_lattice(runtime::Session& session, RawView start, const Census& census, const Domain& domain) {
  if (census.tallest <= domain.tallest_stable() ||
      static_cast<double>(census.grains) <
          std::min(kLeastExcess, static_cast<double>(start.extent().cells())))
    return false;
  Level level;
  static_cast<FoldedStart&>(level) = {{start.extent()}, domain, start};
  while (level.domain.breadth(level.fold.whole) > coarsest_side(domain))
    level = lattice::coarser_level(session, level, has_peaks(start, census));
  Options options;
  options.domain = level.domain;
  const Stabilised trial = topple_and_count(session, level.sand, options);
  const auto cells = static_cast<double>(level.fold.whole.cells());
  const double busy_share = trial.odometer.sum<double>([&](Rect block) {
    double busy = 0;
    for (Index row = block.top; row < block.bottom; ++row) {
      const std::span counts(&trial.odometer.view()(row, block.left), block.width());
      busy += static_cast<double>(block.width() - std::ranges::count(counts, 0)) / cells;
    }
    return busy;
  });
  const double scale = static_cast<double>(domain.breadth(start.extent())) /
                       static_cast<double>(std::max<Index>(1, level.domain.breadth(level.fold.whole)));
  // A few waves take time only in proportion to the side.
  return find_tallest(session.ranks(), trial.odometer.view()) >= 4 &&
         static_cast<double>(trial.iterations) * scale * scale * busy_share *
                 (has_peaks(start, census) ? kTallSweep : 1) >
             1.5 * kFixedSweepsOnLattice;
}

}  // namespace

bool may_guess(const Options& options) {
  return options.head_start != HeadStart::never && options.domain.has_sink() &&
         options.settings.order == Order::asynchronous && !options.settings.iteration_limit &&
         options.settings.variant == "starpu";
}

bool resumes_head_start(const Options& options) {
  if (!state_of(options.watch)->level) return false;
  if (options.settings.iteration_limit || options.settings.variant != "starpu")
    options.watch.checkpointer()->refuse(
        "it is in the middle of a head start, which has no iteration limit and no variants");
  return true;
}

bool large_enough_for_head_start(Extent cells, const Domain& domain) {
  return domain.breadth(cells) > (domain.connectivity().is_solid() ? 3 : 2) * coarsest_side(domain);
}

bool has_sand_for_head_start(const Census& census) { return census.most_excess() >= kLeastExcess; }

bool head_start_pays(runtime::Session& session, RawView start, const Census& census, const Domain& domain) {
  if (!domain.is_open_square())
    return large_enough_for_head_start(start.extent(), domain) &&
           pays_on_lattice(session, start, census, domain);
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
