#include "scree/sandpile/group.hpp"

#include <fmt/format.h>

#include <array>

#include "scree/geometry/error.hpp"
#include "scree/sandpile/head_start/levels.hpp"
#include "scree/sandpile/head_start/payoff.hpp"
#include "scree/sandpile/head_start/proof.hpp"
#include "scree/sandpile/head_start/recurrent.hpp"
#include "scree/sandpile/head_start/translation.hpp"
#include "scree/sandpile/starts.hpp"
#include "scree/sandpile/state.hpp"

namespace scree::sandpile {
namespace {

// `join(first's height, second's)` on each cell. None may come out above `tallest`.
template <class Join>
Heights joined(runtime::Session& session, RawView first, RawView second, std::uint64_t tallest,
               const Join& join) {
  Heights result = make_heights(first.extent(), tallest, session.ranks());
  result.for_each_slice(session, "sandpile_join", [&](Rect slice) {
    std::vector<std::uint64_t> left(slice.width());
    std::vector<std::uint64_t> right(slice.width());
    for (Index row = slice.top; row < slice.bottom; ++row) {
      const Rect cells{slice.left, row, slice.right, row + 1};
      convert_heights(first.window(cells), View(left.data(), cells.extent()));
      convert_heights(second.window(cells), View(right.data(), cells.extent()));
      std::transform(left.begin(), left.end(), right.begin(), left.begin(), join);
      convert_heights(View(left.data(), cells.extent()), result.view().window(cells));
    }
  });
  return result;
}

// Whether to take one head start, where the definition would take several stabilisations.
bool goes_by_levels(Extent cells, const Options& options, const runtime::Ranks& ranks) {
  check_extent(cells);
  options.domain.check_fits(cells);
  check_has_group(options.domain);
  check_settings(options.settings, options.domain);
  if (options.settings.iteration_limit)
    throw InputError("The identity, an inverse or a recurrent equivalent can't stop at an iteration limit.");
  const bool guesses = may_guess(options) && (options.head_start == HeadStart::always ||
                                              large_enough_for_head_start(cells, options.domain));
  if (guesses) check_room_for_head_start(cells, options, ranks);
  if (is_resuming(options.watch))
    return !state_of(options.watch)->by_definition && resumes_head_start(options);
  return guesses && !options.keep_start && !options.keep_odometer;
}

// 6 - stab(6) is equivalent to no sand, and so high that whatever lies on it topples to a recurrent result.
Stabilised by_definition(runtime::Session& session, Heights start, Sign sign, const Options& options) {
  const engine::Hooks& hooks = options.watch;
  const std::uint64_t twice_stable = 2 * options.domain.tallest_stable();
  Options inner = options;
  inner.keep_start = inner.keep_odometer = false;
  inner.watch = hooks.unseen();

  const Stage<State::ByDefinition> saved(hooks, &State::by_definition);
  Heights& zero = saved->zero;
  Heights& stable = saved->stable_start;
  for (Heights* heights : {&zero, &stable}) heights->distribute(session.ranks());
  const auto stabilised = [&](Heights heights) {
    Stabilised done = stabilise(session, std::move(heights), inner);
    saved->iterations += done.iterations;
    return std::move(done.heights);
  };
  if (zero.view().bounds().empty()) {
    const Heights six = stabilised(filled_start(start.extent(), twice_stable, session.ranks()));
    zero = joined(session, six.view(), six.view(), twice_stable,
                  [&](auto height, auto /*again*/) { return twice_stable - height; });
  }
  if (sign == Sign::minus && stable.view().bounds().empty())
    stable = stabilised(converted(start.view(), start.cell_bytes(), session.ranks()));
  start = sign == Sign::plus ? heaped(session, zero.view(), start.view())
                             : joined(session, zero.view(), stable.view(), 2 * twice_stable,
                                      [](auto high, auto taken) { return 2 * high - taken; });
  Stabilised result = stabilise(session, std::move(start), options);
  result.iterations += saved->iterations;
  return result;
}

Stabilised recurrent_in_class(runtime::Session& session, Heights start, Sign sign, const Options& options) {
  const bool guesses = goes_by_levels(start.extent(), options, session.ranks());
  start.distribute(session.ranks());
  options.domain.clear_outside(start.view(), session.ranks());
  const Census census = take_census(session, start.view());
  check_grains(census.grains);
  const auto solve = [&](Heights period, const Options& inner) {
    return recurrent_in_class(session, std::move(period), sign, inner);
  };
  if (auto result = solve_one_period(session, start, options, solve)) return std::move(*result);
  return guesses ? recurrent_by_levels(session, start.view(), census, sign, options)
                 : by_definition(session, std::move(start), sign, options);
}

}  // namespace

void check_has_group(const Domain& domain) {
  if (!domain.has_sink())
    throw InputError("A grid with no sink has no sandpile group; give it one with --sink or --mask.");
}

Heights heaped(runtime::Session& session, RawView first, RawView second) {
  if (first.extent() != second.extent()) {
    throw InputError(fmt::format("Grids of {}x{} and {}x{} cells can't be added.", first.width(),
                                 first.height(), second.width(), second.height()));
  }
  const Census one = take_census(session, first);
  const Census other = take_census(session, second);
  check_grains((Census(one) += other).grains);
  return joined(session, first, second, one.tallest + other.tallest, std::plus());
}

Stabilised add(runtime::Session& session, RawView first, RawView second, const Options& options) {
  return stabilise(session, heaped(session, first, second), options);
}

Stabilised identity(runtime::Session& session, Extent cells, const Options& options) {
  if (!options.domain.is_rectangle() || !options.domain.is_open_square() ||
      !goes_by_levels(cells, options, session.ranks()))
    return recurrent_equivalent(session, filled_start(cells, 0, session.ranks()), options);
  return identity_by_levels(session, cells, options);
}

Stabilised recurrent_equivalent(runtime::Session& session, Heights start, const Options& options) {
  return recurrent_in_class(session, std::move(start), Sign::plus, options);
}

Stabilised inverse(runtime::Session& session, Heights start, const Options& options) {
  return recurrent_in_class(session, std::move(start), Sign::minus, options);
}

bool is_recurrent(runtime::Session& session, RawView heights, const Domain& domain) {
  check_extent(heights.extent());
  domain.check_fits(heights.extent());
  check_has_group(domain);
  const Heights inside = converted(heights, heights.cell_bytes(), session.ranks());
  domain.clear_outside(inside.view(), session.ranks());
  return find_tallest(session.ranks(), inside.view()) <= domain.tallest_stable() &&
         burns_whole(session, {inside.extent()}, inside.view(), domain);
}

}  // namespace scree::sandpile
