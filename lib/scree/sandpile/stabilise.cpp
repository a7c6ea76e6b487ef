#include "scree/sandpile/stabilise.hpp"

#include <fmt/core.h>

#include <array>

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

void require_memory(const runtime::Ranks& ranks, Extent cells, double bytes_a_cell,
                    std::string_view purpose) {
  ranks.require_memory(bytes_a_cell * static_cast<double>(cells.width) * static_cast<double>(cells.height),
                       fmt::format("{} {}x{} cells", purpose, cells.width, cells.height));
}

Stabilised trimmed(Stabilised result, Heights start, const Options& options) {
  if (options.keep_start) result.start = std::move(start);
  if (!options.keep_odometer) result.odometer = {};
  return result;
}

}  // namespace

double bytes_per_cell(const Options& options, std::uint64_t tallest) {
  return may_guess(options) ? kHeadStartBytesPerCell : static_cast<double>(bytes_to_hold(tallest));
}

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

}  // namespace scree::sandpile
