#include "scree/sandpile/toppling.hpp"

#include <fmt/format.h>

#include <map>

#include "scree/geometry/error.hpp"
#include "scree/sandpile/head_start/fold.hpp"
#include "scree/sandpile/picture.hpp"

namespace scree::sandpile {

void require_memory_to_topple(const runtime::Session& session, const TopplingRule& rule, const Plan& plan,
                              Extent cells, Index cell_bytes) {
  session.ranks().require_memory(engine::overhead_bytes(rule, cells, cell_bytes, plan, session),
                                 fmt::format("Toppling {}x{} cells in tiles of {}x{}", cells.width,
                                             cells.height, plan.tile.width, plan.tile.height));
}

Toppling::Toppling(runtime::Session& session, Heights start, std::span<std::uint64_t> top_row,
                   engine::Watch watch, Domain domain)
    : heights(std::move(start)),
      session_(session),
      watch_(std::move(watch)),
      domain_(std::move(domain)),
      top_row_(top_row) {
  if (!domain_.is_rectangle() && session.cpu_workers() == 0)
    throw InputError("Accelerators topple only rectangles; this domain needs CPU workers.");
  const Extent cells = heights.extent();
  kept_ = {watch_.keep("heights", heights), watch_.keep("sweeps", sweeps_), watch_.keep("top_row", top_row_)};
  if (heights.extent() != cells) watch_.keeper->refuse("its grid has another size");
  domain_.clear_outside(heights.view(), session.ranks());
}

Toppled Toppling::run(const Plan& plan, const engine::Observer& observer, std::optional<Mirrors> mirrors,
                      Rect part) {
  const runtime::Ranks& ranks = session_.ranks();
  const Extent cells = heights.extent();
  if (!mirrors) part = Rect::of(cells);
  TopplingRule rule(plan, session_.machine().l1_bytes, top_row_, mirrors, domain_);
  require_memory_to_topple(session_, rule, plan, part.extent(), heights.cell_bytes());
  const Index limit = plan.step_limit.value_or(INT64_MAX);
  if (sweeps_ > limit) watch_.keeper->refuse(fmt::format("it is already at iteration {}", sweeps_));
  const engine::Observer counting_on = [&](engine::Progress progress) {
    progress.steps += sweeps_;
    if (observer) observer(progress);
  };

  watch_.show(scene(false));
  for (bool goes_on = true; goes_on;) {
    engine::Plan leg = plan;
    const Index stop = watch_.next_stop(sweeps_, limit);
    leg.step_limit = stop - sweeps_;
    leg.bands = ranks.bands(cells);
    // Each rank adds its own tiles' counts, so the earlier ones are left to the first.
    if (!ranks.is_first()) std::fill(top_row_.begin(), top_row_.end(), 0);
    const RawView grid = heights.view().window(part);
    const engine::Outcome outcome =
        plan.loop ? engine::run_loops(session_, grid, rule, leg, *plan.loop, counting_on, watch_.pause_test())
                  : engine::run(session_, grid, rule, leg, counting_on, watch_.pause_test());
    sweeps_ += outcome.steps;
    ranks.reduce(top_row_, runtime::Reduction::sum);
    if (mirrors) {
      unfold(heights.view(), mirrors->kept, ranks);
      if (!top_row_.empty()) unfold(View(top_row_.data(), Extent{cells.width, 1}), {mirrors->kept.width, 1});
    }
    const bool had_surplus = return_surplus(rule.take_surplus());
    domain_.clear_outside(heights.view(), ranks);
    goes_on = had_surplus || outcome.paused ||
              (stop < limit && take_census(session_, heights.view()).unstable_cells > 0);
    goes_on ? watch_.pause(scene(false)) : watch_.show(scene(true));
  }
  watch_.rest(!watch_.is_part);

  const Census census = take_census(session_, heights.view());
  const bool stable = census.unstable_cells == 0;
  return {std::move(heights), stable, stable && sweeps_ < limit ? sweeps_ + 1 : limit, census.grains, plan};
}

// Overflow may pile more on a cell than it can hold. Returns whether it did.
bool Toppling::return_surplus(const std::vector<SurplusGrains>& own_surplus) {
  const runtime::Ranks& ranks = session_.ranks();
  const std::vector<SurplusGrains> surplus = ranks.concatenate(own_surplus);
  if (surplus.empty()) return false;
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
  return true;
}

engine::Scene Toppling::scene(bool is_last) const {
  // Toppling takes about a sweep for every four cells, so this makes some two thousand pictures.
  constexpr Index kCellsPerSweepShown = 8192;
  return {sweeps_,
          is_last,
          divide_up(heights.extent().cells(), kCellsPerSweepShown),
          heights.extent(),
          1,
          [this](const auto& use) { draw_on_first(session_.ranks(), heights.view(), use, domain_); }};
}

}  // namespace scree::sandpile
