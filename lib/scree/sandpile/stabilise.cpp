#include "scree/sandpile/stabilise.hpp"

#include <fmt/format.h>

#include "scree/geometry/error.hpp"
#include "scree/sandpile/head_start/finish.hpp"
#include "scree/sandpile/head_start/folded_toppling.hpp"
#include "scree/sandpile/head_start/hierarchy.hpp"
#include "scree/sandpile/head_start/levels.hpp"
#include "scree/sandpile/head_start/payoff.hpp"
#include "scree/sandpile/head_start/translation.hpp"
#include "scree/sandpile/head_start/window.hpp"

namespace scree::sandpile {
namespace {

Stabilised trimmed(Stabilised result, Heights start, const Options& options) {
  if (options.keep_start) result.start = std::move(start);
  if (!options.keep_odometer) result.odometer = {};
  return result;
}

}  // namespace

double bytes_per_cell(const Options& options, std::uint64_t tallest) {
  return may_guess(options) ? head_start_bytes_per_cell({}, options)
                            : static_cast<double>(bytes_to_hold(tallest));
}

void check_room_for_head_start(Extent cells, const Options& options, const runtime::Ranks& ranks) {
  check_extent(cells);
  if (may_guess(options) && large_enough_for_head_start(cells, options.domain))
    check_room_for_levels(ranks, {.whole = cells, .across = true, .down = true}, options);
}

Stabilised stabilise(runtime::Session& session, Heights start, const Options& options) {
  const Extent cells = start.extent();
  check_extent(cells);
  options.domain.check_fits(cells);
  check_settings(options.settings, options.domain);
  start.distribute(session.ranks());
  options.domain.clear_outside(start.view(), session.ranks());
  const Census census = take_census(session, start.view());
  check_grains(census.grains);
  const auto solve = [&](Heights period, const Options& inner) {
    return stabilise(session, std::move(period), inner);
  };
  if (auto result = solve_one_period(session, start, options, solve)) return std::move(*result);
  if (auto result = stabilise_in_window(session, start, census, options))
    return trimmed(std::move(*result), std::move(start), options);
  const auto would_guess = [&] {
    return may_guess(options) && (options.head_start == HeadStart::always ||
                                  head_start_pays(session, start.view(), census, options.domain));
  };
  if (is_resuming(options.watch) ? resumes_head_start(options) : would_guess()) {
    Stabilised result = stabilise_by_levels(session, start.view(), census, options);
    return trimmed(std::move(result), std::move(start), options);
  }
  if (!options.keep_start && !options.keep_odometer) {
    return {topple(session, std::move(start), options.settings, announce(options, "toppling"), {}, census,
                   options.watch, options.domain)};
  }
  if (!options.domain.has_sink() && options.settings.iteration_limit)
    throw InputError("With no sink and an iteration limit there is no odometer, and nothing to verify.");
  const double odometer_bytes = !options.domain.is_open_square() ? kLatticeBytesPerCell
                                : options.domain.is_rectangle()  ? sizeof(std::uint64_t) + 1
                                                                 : kMaskedBytesPerCell;
  session.ranks().require_memory(
      (odometer_bytes + static_cast<double>(start.cell_bytes())) * static_cast<double>(cells.cells()),
      fmt::format("The odometer of {}x{} cells", cells.width, cells.height));
  Stabilised result = topple_and_count(session, start.view(), options);
  return trimmed(std::move(result), std::move(start), options);
}

}  // namespace scree::sandpile
