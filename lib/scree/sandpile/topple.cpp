#include "scree/sandpile/topple.hpp"

#include "scree/sandpile/toppling.hpp"

namespace scree::sandpile {

Toppled topple(runtime::Session& session, Heights start, const Settings& settings,
               const engine::ProgressCallback& progress, std::span<std::uint64_t> top_row,
               std::optional<Census> start_census, const engine::Hooks& hooks, const Domain& domain) {
  const Extent cells = start.extent();
  check_extent(cells);
  domain.check_fits(cells);
  if (!top_row.empty() && std::ssize(top_row) != cells.width) {
    throw std::invalid_argument("Counting the top row takes one count a column.");
  }
  if (is_resuming(hooks)) start_census.reset();
  Toppling toppling(session, std::move(start), top_row, hooks, domain);
  Heights& heights = toppling.heights();
  const Census census = start_census ? *start_census : take_census(session, heights.view());
  check_grains(census.grains);

  if (const Index bytes = bytes_to_hold(tallest_reachable(settings.order, census.tallest));
      bytes > heights.cell_bytes()) {
    heights = converted(heights.view(), bytes, session.ranks());
  }
  return toppling.run(choose_plan(settings, cells, heights.cell_bytes(), census, session), progress, cells);
}

bool is_resuming(const engine::Hooks& hooks) { return state_of(hooks)->toppling.has_value(); }

}  // namespace scree::sandpile
