// Two starts are equivalent if their potentials differ by whole numbers. A uniform start's potential is
// smooth, so the potential of its class is smooth modulo 1.
#include "scree/sandpile/head_start/uniform_class.hpp"

#include <array>
#include <cmath>
#include <vector>

#include "scree/sandpile/head_start/poisson.hpp"
#include "scree/sandpile/head_start/symmetry.hpp"

namespace scree::sandpile {
namespace {

constexpr Index kPatchSide = 64;
// A thinner start may not topple everywhere, and so need not end as a recurrent one.
constexpr double kLeastDensity = 3.5;
constexpr std::uint64_t kMostFill = 64;
constexpr double kTolerance = 1e-4;
constexpr double kNearlyWhole = 0.02;

using Potential = engine::DistributedGridOf<double>;

bool is_nearly_whole(double value) { return std::abs(std::remainder(value, 1)) < kNearlyWhole; }

Potential potential_of(runtime::Session& session, const Fold& fold, const SandLoad& load) {
  Potential u(fold.kept(), {session.ranks()});
  solve_poisson(session, fold, load, u, kTolerance);
  return u;
}

// Differences along a row, of the second order or the third.
double difference_at(const Potential& u, Index row, Index column, std::span<const double> weights) {
  double sum = 0;
  for (const double weight : weights) {
    double value = 0;
    u.get(row, column++, std::as_writable_bytes(std::span(&value, 1)));
    sum += weight * value;
  }
  return sum;
}

// A patch's own potential differs from the whole's by a harmonic function, which is smooth in its middle. So
// this rules out most starts at little cost.
bool may_be_in_uniform_class(runtime::Session& session, RawView start) {
  const Rect patch = Rect::of({kPatchSide, kPatchSide}).placed_in({start.width() / 3, start.height() / 3});
  const Heights sand = cropped(start, patch, session.ranks());
  const Census census = take_census(session, sand.view());
  if (census.grains == census.tallest * patch.extent().cells()) return false;  // its texture is right already
  const Potential u = potential_of(session, {patch.extent()}, {.sand = sand.view()});
  for (Index row = kPatchSide / 2 - 4; row < kPatchSide / 2 + 4; ++row) {
    const double third = difference_at(u, row, row, std::array{1.0, -3.0, 3.0, -1.0});
    if (std::abs(std::remainder(third, 1)) > 5 * kNearlyWhole) return false;
  }
  return true;
}

// Second differences, at places that no symmetry relates.
std::vector<double> curvatures(const Potential& u, Extent whole) {
  std::vector<double> samples;
  for (Index i = 1; i <= 6; ++i)
    samples.push_back(
        difference_at(u, whole.height * i / 37, whole.width * (i + 2) / 19, std::array{1.0, -2.0, 1.0}));
  return samples;
}

}  // namespace

std::optional<std::uint64_t> find_uniform_class(runtime::Session& session, RawView start,
                                                const Census& census, const Domain& domain) {
  const Extent cells = start.extent();
  if (!domain.is_rectangle() || !domain.is_open_square() ||
      std::min(cells.width, cells.height) < 4 * kPatchSide || census.tallest > kMostFill ||
      static_cast<double>(census.grains) < kLeastDensity * static_cast<double>(cells.cells()) ||
      !may_be_in_uniform_class(session, start)) {
    return std::nullopt;
  }
  const auto of_one = curvatures(potential_of(session, fold_of_empty(cells), {.fill = 1}), cells);
  const auto of_start = curvatures(potential_of(session, {cells}, {.sand = start}), cells);
  for (std::uint64_t fill = 0; fill <= kMostFill; ++fill) {
    const auto agree = [&](double own, double one) {
      return is_nearly_whole(own - static_cast<double>(fill) * one);
    };
    if (std::equal(of_start.begin(), of_start.end(), of_one.begin(), agree)) return fill;
  }
  return std::nullopt;
}

}  // namespace scree::sandpile
