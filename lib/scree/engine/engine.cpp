#include "scree/engine/engine.hpp"

#include <fmt/format.h>

#include <mutex>
#include <stdexcept>

#include "scree/engine/balance.hpp"
#include "scree/engine/stretch.hpp"
#include "scree/runtime/bands.hpp"

namespace scree::engine {
namespace {

void check_plan(RawView grid, const Rule& rule, const Plan& plan) {
  const auto fits = [halo = plan.halo](Margins most) {
    return std::min({halo.left, halo.top, halo.right, halo.bottom, most.left - halo.left, most.top - halo.top,
                     most.right - halo.right, most.bottom - halo.bottom}) >= 0;
  };
  if (grid.bounds().empty() || Rect::of(plan.tile).empty() || plan.depth < 1 ||
      !fits(Tiling(grid.extent(), plan.tile, plan.periodic).deepest_halos())) {
    throw std::invalid_argument("A plan needs cells, a depth from 1, and a halo no deeper than a tile.");
  }
  if ((plan.periodic.columns || plan.periodic.rows) && rule.exchange() != Exchange::ghost) {
    throw std::invalid_argument("A periodic grid needs ghosts.");
  }
}

// Ranks with different plans would wait for each other for ever.
void check_agreement(const runtime::Ranks& ranks, RawView grid, const Rule& rule, const Plan& plan) {
  if (!ranks.several()) return;
  ranks.check_same_problem(
      fmt::format("{}{}{} on {}x{} cells of {} bytes, in tiles of {}x{}, {} deep, for {} steps", rule.name(),
                  plan.periodic.columns ? ", periodic across" : "",
                  plan.periodic.rows ? ", periodic down" : "", grid.width(), grid.height(), grid.cell_bytes(),
                  plan.tile.width, plan.tile.height, plan.depth, plan.step_limit.value_or(INT64_MAX)));
}

// In each tile, on all ranks.
std::vector<Rect> find_unrest(const Job& job, const Tiling& tiling) {
  const runtime::Ranks& ranks = job.session.ranks();
  const Rect own =
      job.plan.bands.value_or(ranks.bands(tiling.grid())).of(ranks.rank()).clipped(job.grid.bounds());
  std::mutex mutex;
  std::vector<Rect> found;
  ranks.together([&] {
    runtime::for_each_band_of(job.session, "find_unrest", own, [&](Rect band) {
      tiling.for_each_touching(band, [&](Index tile) {
        const Rect part = tiling.bounds(tile).clipped(band);
        const Rect cells = job.rule.unrest(job.grid.window(part)).placed_in(part);
        if (cells.empty()) return;
        const std::lock_guard lock(mutex);
        found.push_back(cells);
      });
    });
  });
  std::vector<Rect> unrest(tiling.size());
  for (const Rect cells : ranks.concatenate(found))
    tiling.for_each_touching(cells, [&](Index tile) { unrest[tile] = unrest[tile].joined(cells); });
  return unrest;
}

}  // namespace

Outcome run(runtime::Session& session, RawView grid, Rule& rule, const Plan& plan, const Observer& observer,
            const PauseTest& wants_pause) {
  const runtime::Ranks& ranks = session.ranks();
  check_plan(grid, rule, plan);
  check_agreement(ranks, grid, rule, plan);
  const Tiling tiling(grid.extent(), plan.tile, plan.periodic);
  Job job{session,
          grid,
          rule,
          plan,
          observer,
          wants_pause,
          {session, rule, tiling, plan.halo, grid.cell_bytes()}};
  ranks.together([&] {
    job.fit.prepare_accelerators(session, rule, grid.cell_bytes());
    for (Index worker = 0; worker < session.workers(); ++worker)
      job.scratch.emplace_back(job.fit.scratch_bytes);
  });

  const Index limit = plan.step_limit.value_or(INT64_MAX);
  Balance balance(ranks, tiling, plan.lazy);
  Outcome outcome;
  for (bool goes_on = limit > 0; goes_on;) {
    const std::vector<Rect> unrest = find_unrest(job, tiling);
    outcome.paused = false;
    if (std::all_of(unrest.begin(), unrest.end(), [](Rect cells) { return cells.empty(); })) break;

    const bool deal_expires =
        ranks.several() && (limit - outcome.steps_taken) / plan.depth > balance.rounds();
    Stretch stretch(job, outcome, deal_expires ? outcome.steps_taken + balance.rounds() * plan.depth : limit,
                    ranks.several() ? balance.deal(unrest) : std::vector<Index>());
    outcome = stretch.run(unrest);
    outcome.paused = outcome.paused && outcome.steps_taken < limit;
    goes_on = outcome.paused && !stretch.was_asked_to_pause() && ranks.all(!wants_pause || !wants_pause());
    if (goes_on) balance.learn(stretch.take_work());
  }
  return outcome;
}

}  // namespace scree::engine
