#include <fmt/format.h>

#include "bench/groups.hpp"
#include "codelets/avalanche/draws.hpp"
#include "scree/avalanche.hpp"
#include "scree/runtime/stopwatch.hpp"

namespace scree::bench {
namespace {

// One chain, by the usual stack of unstable cells. It counts the topplings and nothing else.
Index topplings_by_stack(const avalanche::Experiment& experiment, avalanche::Stream stream) {
  const avalanche::Layout layout{experiment.cells};
  std::vector<avalanche::Block> start(layout.blocks());
  std::vector<std::uint32_t> scratch(avalanche::scratch_words(layout.cells));
  avalanche::draw_recurrent(stream, layout, start.data(), scratch.data());

  // A ring of cells that never come to hold exactly 4 spares all checks of bounds.
  const Index pitch = layout.cells.width + 2;
  const auto place = [pitch](avalanche::Site site) { return (site.row + 1) * pitch + site.column + 1; };
  std::vector<int> heights(scratch.size(), 5);
  for (avalanche::Site site; site.row < layout.cells.height; ++site.row) {
    for (site.column = 0; site.column < layout.cells.width; ++site.column)
      heights[place(site)] = start[layout.block_of(site)].height(site);
  }

  std::vector<Index> stack;
  const auto add_grain = [&](Index at) {
    if (++heights[at] == 4) stack.push_back(at);
  };
  Index topplings = 0;
  for (Index grain = 0; grain < experiment.drops / experiment.chains; ++grain) {
    add_grain(place(avalanche::draw_site(stream, grain, layout.cells)));
    while (!stack.empty()) {
      const Index at = stack.back();
      if ((heights[at] -= 4) < 4) stack.pop_back();
      ++topplings;
      for (const Index next : {at - pitch, at - 1, at + 1, at + pitch}) add_grain(next);
    }
  }
  return topplings;
}

void compare_with_stack(const avalanche::Experiment& experiment) {
  Index expected = 0;
  const double stack_seconds = best_seconds(1, [&](runtime::Session& /*session*/) {
    const runtime::Stopwatch stopwatch;
    expected = 0;
    for (std::uint32_t chain = 0; chain < experiment.chains; ++chain)
      expected += topplings_by_stack(experiment, {experiment.seed, chain});
    return stopwatch.seconds();
  });
  const auto by_tasks = [&](runtime::Session& session) {
    const runtime::Stopwatch stopwatch;
    if (avalanche::run(session, experiment).statistics.total.topplings != expected)
      throw std::runtime_error("The avalanches differ from the stack loop's.");
    return stopwatch.seconds();
  };
  const double millions = static_cast<double>(expected) / 1e6;
  fmt::print("  cells {:<5} drops {:<8} {:6.0f} {:6.0f} {:6.0f}\n", experiment.cells.width, experiment.drops,
             millions / stack_seconds, millions / best_seconds(1, by_tasks),
             millions / best_seconds(2, by_tasks));
}

void driven_piles() {
  fmt::print(
      "avalanches: in M topplings a second, starts included: a plain stack loop, one worker, and two\n");
  for (const auto& [side, drops] :
       {std::pair<Index, Index>{16, 4000000}, {64, 800000}, {256, 80000}, {1024, 8000}})
    compare_with_stack({{side, side}, drops, 4});
}

}  // namespace

std::vector<Group> avalanche_groups() { return {{"avalanches", driven_piles}}; }

}  // namespace scree::bench
