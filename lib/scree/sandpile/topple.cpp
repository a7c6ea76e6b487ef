#include "scree/sandpile/topple.hpp"

#include <fmt/core.h>

#include <map>

#include "scree/sandpile/plan.hpp"
#include "scree/sandpile/rule.hpp"

namespace scree::sandpile {
namespace {

void return_surplus(const std::vector<SurplusGrains>& surplus, Heights& heights,
                    const runtime::Ranks& ranks) {
  const Rect own = ranks.own_rows(heights.extent());
  std::map<std::pair<Index, Index>, std::uint64_t> raised;
  std::uint64_t tallest = 0;
  for (const auto& [row, column, grains] : surplus) {
    if (!own.contains(row, column)) continue;
    std::uint64_t& height =
        raised.try_emplace({row, column}, height_at(heights.view(), row, column)).first->second;
    tallest = std::max(tallest, height += grains);
  }
  if (const Index bytes = bytes_to_hold(ranks.maximum(tallest)); bytes > heights.cell_bytes())
    heights = converted(heights.view(), bytes, ranks);
  for (const auto& [cell, height] : raised) set_height(heights.view(), cell.first, cell.second, height);
}

}  // namespace

Toppled topple(runtime::Session& session, Heights start, const Settings& settings,
               const engine::Observer& observer, std::span<std::uint64_t> top_row,
               std::optional<Census> start_census) {
  const runtime::Ranks& ranks = session.ranks();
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
    heights = converted(heights.view(), bytes, ranks);
  }

  const Plan plan = choose_plan(settings, cells, heights.cell_bytes(), census, session);
  TopplingRule rule(plan, session.machine().l1_bytes, top_row);
  ranks.require_memory(engine::overhead_bytes(rule, cells, heights.cell_bytes(), plan, session),
                       fmt::format("Toppling {}x{} cells in tiles of {}x{}", cells.width, cells.height,
                                   plan.tile.width, plan.tile.height));

  // Once, unless overflow piled more on a cell than it could hold.
  const Index limit = settings.iteration_limit.value_or(INT64_MAX);
  Index sweeps = 0;
  for (bool again = true; again;) {
    engine::Plan remaining = plan;
    remaining.step_limit = limit - sweeps;
    // Each rank adds its own tiles' counts, so the earlier ones are left to the first.
    if (!ranks.is_first()) std::fill(top_row.begin(), top_row.end(), 0);
    sweeps += engine::run(session, heights.view(), rule, remaining, observer).steps;
    ranks.reduce(top_row, runtime::Reduction::sum);
    const auto surplus = ranks.concatenate(rule.take_surplus());
    return_surplus(surplus, heights, ranks);
    again = !surplus.empty();
  }

  census = take_census(session, heights.view());
  const bool stable = census.unstable_cells == 0;
  return {std::move(heights), stable, stable && sweeps < limit ? sweeps + 1 : limit, census.grains, plan};
}

}  // namespace scree::sandpile
