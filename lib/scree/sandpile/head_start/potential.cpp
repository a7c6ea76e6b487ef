#include "scree/sandpile/head_start/potential.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <vector>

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
  SignedSand sand(cells, {session.ranks()});
  sand.for_each_slice(session, "sandpile_difference", [&](Rect slice) {
    if (!plus.bounds().empty()) convert_heights(plus.window(slice), sand.view().window(slice));
    visit_unsigned(minus, [&](auto taken) {
      for (Index row = slice.top; row < std::min(slice.bottom, taken.height()); ++row) {
        std::int64_t* grains = &sand.view()(row, slice.left);
        std::transform(grains, grains + slice.width(), &taken(row, slice.left), grains,
                       std::minus<std::int64_t>());
      }
    });
  });
  return sand;
}

Load as_load(runtime::Session& session, View<std::int64_t> sand) {
  Load load(sand.extent(), {session.ranks()});
  load.for_each_slice(session, "sandpile_signed_load", [&](Rect slice) {
    for (Index row = slice.top; row < slice.bottom; ++row)
      std::copy_n(&sand(row, slice.left), slice.width(), &load.view()(row, slice.left));
  });
  return load;
}

Odometer counts_to_shed(runtime::Session& session, const Domain& domain, Load load, double tolerance) {
  const Field potential = solve_poisson_on(session, domain, load.view(), tolerance);
  load = {};
  Odometer counts(potential.extent(), {session.ranks()});
  counts.for_each_slice(session, "sandpile_signed_round", [&](Rect slice) {
    for (Index row = slice.top; row < slice.bottom; ++row) {
      const double* exact = &potential.view()(row, slice.left);
      std::transform(exact, exact + slice.width(), &counts.view()(row, slice.left),
                     [](double count) { return nearest_modular(count); });
    }
  });
  return counts;
}

std::uint64_t topple_by(runtime::Session& session, View<std::int64_t> sand, View<std::uint64_t> counts,
                        const Domain& domain) {
  const engine::DistributedView grid(counts, session.ranks());
  grid.fill_ghosts(1);
  const std::vector<std::uint64_t> sink(sand.width());
  std::vector<std::uint64_t> most(sand.height());
  grid.for_each_slice(session, "sandpile_topple_by", [&](Rect slice) {
    const auto [left, top, right, bottom] = slice;
    for (Index row = top; row < bottom; ++row) {
      const std::uint64_t* above = row > 0 ? counts.row(row - 1) : sink.data();
      const std::uint64_t* here = counts.row(row);
      const std::uint64_t* below = row + 1 < sand.height() ? counts.row(row + 1) : sink.data();
      auto* grains = reinterpret_cast<std::uint64_t*>(sand.row(row));
      for (Index i = left; i < right; ++i) grains[i] += above[i] + below[i] - 4 * here[i];
      for (Index i = std::max<Index>(left, 1); i < right; ++i) grains[i] += here[i - 1];
      for (Index i = left, end = std::min(right, sand.width() - 1); i < end; ++i) grains[i] += here[i + 1];
      const Rect cells{left, row, right, row + 1};
      domain.sinks(cells).clear(sand.window(cells));
      std::uint64_t largest = 0;
      for (Index i = left; i < right; ++i) largest = std::max(largest, std::min(grains[i], -grains[i]));
      most[row] = largest;
    }
  });
  return session.ranks().maximum(*std::max_element(most.begin(), most.end()));
}

Odometer solve_for_odometer(runtime::Session& session, RawView start, RawView result, const Domain& domain) {
  constexpr Index kMostRounds = 24;
  const SignedSand excess = difference(session, start.extent(), start, result);
  Odometer odometer(start.extent(), {session.ranks()});
  double tolerance = kGuessTolerance;
  for (Index round = 0; round < kMostRounds; ++round, tolerance /= 4) {
    const Odometer more = counts_to_shed(session, domain, as_load(session, excess.view()), tolerance);
    odometer.for_each_slice(session, "sandpile_refine", [&](Rect slice) {
      for (Index row = slice.top; row < slice.bottom; ++row) {
        std::uint64_t* counts = &odometer.view()(row, slice.left);
        std::transform(counts, counts + slice.width(), &more.view()(row, slice.left), counts, std::plus());
      }
    });
    if (topple_by(session, excess.view(), more.view(), domain) == 0) return odometer;
  }
  throw std::logic_error("No whole topplings take the start to the result; this is a bug in Scree.");
}

}  // namespace scree::sandpile
