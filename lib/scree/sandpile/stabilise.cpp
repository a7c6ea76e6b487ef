#include "scree/sandpile/stabilise.hpp"

#include <fmt/format.h>

#include "scree/sandpile/head_start/finish.hpp"
#include "scree/sandpile/head_start/levels.hpp"
#include "scree/sandpile/head_start/payoff.hpp"

namespace scree::sandpile {
namespace {

void require_memory(const runtime::Ranks& ranks, Extent cells, double bytes_a_cell,
                    std::string_view purpose) {
  ranks.require_memory(bytes_a_cell * static_cast<double>(cells.width) * static_cast<double>(cells.height),
                       fmt::format("{} {}x{} cells", purpose, cells.width, cells.height));
}

double head_start_bytes_per_cell(const Domain& domain) {
  return domain.is_rectangle() ? kHeadStartBytesPerCell : kMaskedBytesPerCell;
}

Stabilised trimmed(Stabilised result, Heights start, const Options& options) {
  if (options.keep_start) result.start = std::move(start);
  if (!options.keep_odometer) result.odometer = {};
  return result;
}

}  // namespace

double bytes_per_cell(const Options& options, std::uint64_t tallest) {
  return may_guess(options) ? head_start_bytes_per_cell(options.domain)
                            : static_cast<double>(bytes_to_hold(tallest));
}

void check_room_for_head_start(Extent cells, const Options& options, const runtime::Ranks& ranks) {
  check_extent(cells);
  if (may_guess(options) && large_enough_for_head_start(cells, options.domain))
    require_memory(ranks, cells, head_start_bytes_per_cell(options.domain), "The head start on");
}

Stabilised stabilise(runtime::Session& session, Heights start, const Options& options) {
  const Extent cells = start.extent();
  check_extent(cells);
  options.domain.check_fits(cells);
  start.distribute(session.ranks());
  options.domain.clear_outside(start.view(), session.ranks());
  const Census census = take_census(session, start.view());
  check_grains(census.grains);
  const auto would_guess = [&] {
    return may_guess(options) && (options.head_start == HeadStart::always ||
                                  head_start_pays(session, start.view(), census, options.domain));
  };
  if (is_resuming(options.watch) ? resumes_head_start(options) : would_guess()) {
    check_room_for_head_start(cells, options, session.ranks());
    Stabilised result = stabilise_by_levels(session, start.view(), census, options);
    return trimmed(std::move(result), std::move(start), options);
  }
  if (!options.keep_start && !options.keep_odometer) {
    return {topple(session, std::move(start), options.settings, announce(options, "toppling"), {}, census,
                   options.watch, options.domain)};
  }
  const double odometer_bytes =
      options.domain.is_rectangle() ? sizeof(std::uint64_t) + 1 : kMaskedBytesPerCell;
  require_memory(session.ranks(), cells, odometer_bytes + static_cast<double>(start.cell_bytes()),
                 "The odometer of");
  Stabilised result = topple_and_count(session, start.view(), options);
  return trimmed(std::move(result), std::move(start), options);
}

}  // namespace scree::sandpile
