#include "scree/sandpile/topple.hpp"

#include <fmt/core.h>

#include "scree/sandpile/plan.hpp"
#include "scree/sandpile/rule.hpp"

namespace scree::sandpile {
namespace {

void return_surplus(const std::vector<SurplusGrains>& surplus, Heights& heights) {
  for (const auto& [row, column, grains] : surplus) {
    const std::uint64_t height = height_at(heights.view(), row, column) + grains;
    if (bytes_to_hold(height) > heights.cell_bytes())
      heights = converted(heights.view(), bytes_to_hold(height));
    set_height(heights.view(), row, column, height);
  }
}

}  // namespace

Toppled topple(runtime::Session& session, Heights start, const Settings& settings,
               const engine::Observer& observer, std::span<std::uint64_t> top_row,
               std::optional<Census> start_census) {
  Heights heights = std::move(start);
  const Extent cells = heights.extent();
  check_extent(cells);
  if (!top_row.empty() && std::ssize(top_row) != cells.width) {
    throw std::invalid_argument("Counting the top row takes one count a column.");
  }
  Census census = start_census ? *start_census : take_census(session, heights.view());
  check_grains(census.grains);

  if (const Index bytes = bytes_to_hold(tallest_reachable(settings.order, census.tallest));
      bytes > heights.cell_bytes()) {
    heights = converted(heights.view(), bytes);
  }

  const Plan plan = choose_plan(settings, cells, heights.cell_bytes(), census, session);
  TopplingRule rule(plan, session.machine().l1_bytes, top_row);
  runtime::require_memory(engine::overhead_bytes(rule, cells, heights.cell_bytes(), plan, session),
                          fmt::format("Toppling {}x{} cells in tiles of {}x{}", cells.width, cells.height,
                                      plan.tile.width, plan.tile.height));

  // Once, unless overflow piled more on a cell than it could hold.
  const Index limit = settings.iteration_limit.value_or(INT64_MAX);
  Index sweeps = 0;
  for (bool again = true; again;) {
    engine::Plan remaining = plan;
    remaining.step_limit = limit - sweeps;
    sweeps += engine::run(session, heights.view(), rule, remaining, observer).steps;
    const auto surplus = rule.take_surplus();
    return_surplus(surplus, heights);
    again = !surplus.empty();
  }

  census = take_census(session, heights.view());
  const bool stable = census.unstable_cells == 0;
  return {std::move(heights), stable, stable && sweeps < limit ? sweeps + 1 : limit, census.grains, plan};
}

}  // namespace scree::sandpile
