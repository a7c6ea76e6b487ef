#include "scree/sandpile/head_start/potential.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <vector>

#include "scree/engine/spread.hpp"
#include "scree/runtime/bands.hpp"
#include "scree/sandpile/head_start/masked_poisson.hpp"

namespace scree::sandpile {
namespace {

std::uint64_t nearest_modular(double count) {
  if (std::abs(count) >= 0x1p62) count = 2 * std::remainder(count / 2, 0x1p63);
  return count >= 0x1p62 ? static_cast<std::uint64_t>(count)
                         : static_cast<std::int64_t>(count + std::copysign(0.5, count));
}

}  // namespace

SignedSand difference(runtime::Session& session, Extent cells, RawView plus, RawView minus) {
  SignedSand sand(cells);
  runtime::for_each_band(session, "sandpile_difference", cells, [&](Rect band) {
    if (!plus.bounds().empty()) convert_heights(plus.window(band), sand.view().window(band));
    visit_unsigned(minus, [&](auto taken) {
      for (Index row = band.top; row < std::min(band.bottom, taken.height()); ++row) {
        std::int64_t* grains = sand.view().row(row);
        std::transform(grains, grains + cells.width, taken.row(row), grains, std::minus<std::int64_t>());
      }
    });
  });
  return sand;
}

Grid<double> as_load(runtime::Session& session, View<std::int64_t> sand) {
  Grid<double> load(sand.extent());
  runtime::for_each_band(session, "sandpile_signed_load", sand.extent(), [&](Rect band) {
    for (Index row = band.top; row < band.bottom; ++row)
      std::copy_n(sand.row(row), band.right, load.view().row(row));
  });
  return load;
}

Odometer counts_to_shed(runtime::Session& session, const Domain& domain, Grid<double> load,
                        double tolerance) {
  const Extent cells = load.extent();
  const Field potential = solve_poisson_on(session, domain, load.view(), tolerance);
  load = {};
  Odometer counts(cells);
  runtime::for_each_band(session, "sandpile_signed_round", cells, [&](Rect band) {
    for (Index row = band.top; row < band.bottom; ++row) {
      std::transform(potential.view().row(row), potential.view().row(row) + cells.width,
                     counts.view().row(row), [](double count) { return nearest_modular(count); });
    }
  });
  return counts;
}

std::uint64_t topple_by(runtime::Session& session, View<std::int64_t> sand, View<std::uint64_t> counts,
                        const Domain& domain) {
  engine::fetch_margin(session.ranks(), counts, 1);
  const std::vector<std::uint64_t> sink(sand.width());
  std::vector<std::uint64_t> most(sand.height());
  runtime::for_each_band(session, "sandpile_topple_by", sand.extent(), [&](Rect band) {
    const Index width = band.right;
    for (Index row = band.top; row < band.bottom; ++row) {
      const std::uint64_t* above = row > 0 ? counts.row(row - 1) : sink.data();
      const std::uint64_t* here = counts.row(row);
      const std::uint64_t* below = row + 1 < sand.height() ? counts.row(row + 1) : sink.data();
      auto* grains = reinterpret_cast<std::uint64_t*>(sand.row(row));
      for (Index i = 0; i < width; ++i) grains[i] += above[i] + below[i] - 4 * here[i];
      for (Index i = 1; i < width; ++i) grains[i] += here[i - 1];
      for (Index i = 1; i < width; ++i) grains[i - 1] += here[i];
      const Rect cells{0, row, width, row + 1};
      domain.sinks(cells).clear(sand.window(cells));
      std::uint64_t largest = 0;
      for (Index i = 0; i < width; ++i) largest = std::max(largest, std::min(grains[i], -grains[i]));
      most[row] = largest;
    }
  });
  return session.ranks().maximum(*std::max_element(most.begin(), most.end()));
}

Odometer solve_for_odometer(runtime::Session& session, RawView start, RawView result, const Domain& domain) {
  constexpr Index kMostRounds = 24;
  const SignedSand excess = difference(session, start.extent(), start, result);
  Odometer odometer(start.extent());
  double tolerance = kGuessTolerance;
  for (Index round = 0; round < kMostRounds; ++round, tolerance /= 4) {
    const Odometer more = counts_to_shed(session, domain, as_load(session, excess.view()), tolerance);
    runtime::for_each_band(session, "sandpile_refine", start.extent(), [&](Rect band) {
      std::uint64_t* counts = odometer.view().row(band.top);
      std::transform(counts, counts + band.extent().cells(), more.view().row(band.top), counts, std::plus());
    });
    if (topple_by(session, excess.view(), more.view(), domain) == 0) return odometer;
  }
  throw std::logic_error("No whole topplings take the start to the result; this is a bug in Scree.");
}

}  // namespace scree::sandpile
