#include <fmt/format.h>

#include <utility>

#include "bench/groups.hpp"
#include "codelets/avalanche/random.hpp"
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

// The usual stack loops, from an empty pile, with a fast generator whose every bit is used. They count the
// topplings after their warm-up, and nothing else.
class StackLoop {
 public:
  StackLoop(avalanche::Model model, Index side)
      : is_manna_(model == avalanche::Model::manna),
        side_(side),
        heights_((side + 2) * (side + 2), INT32_MIN),
        thresholds_(side + 2, 1) {
    for (Index row = 1; row <= side; ++row) std::fill_n(&heights_[row * (side + 2) + 1], side, 0);
  }

  Index drop(Index grains) {
    Index topplings = 0;
    for (Index grain = 0; grain < grains; ++grain)
      topplings += is_manna_ ? drop_manna(avalanche::draw_site({}, dropped_++, {side_, side_})) : drop_oslo();
    return topplings;
  }

 private:
  unsigned draw(int bits) {
    if ((bits_left_ -= bits) < 0) {
      word_ = draws_.word();
      bits_left_ = 64 - bits;
    }
    return std::exchange(word_, word_ >> bits) % (1U << bits);
  }

  Index drop_manna(avalanche::Site site) {
    const Index pitch = side_ + 2;
    const std::array<Index, 4> steps{-1, 1, -pitch, pitch};
    const auto add_grain = [this](Index at) {
      if (++heights_[at] == 2) stack_.push_back(at);
    };
    Index topplings = 0;
    for (add_grain((site.row + 1) * pitch + site.column + 1); !stack_.empty(); ++topplings) {
      const Index at = stack_.back();
      if ((heights_[at] -= 2) < 2) stack_.pop_back();
      const unsigned both = draw(4);
      add_grain(at + steps[both % 4]);
      add_grain(at + steps[both / 4]);
    }
    return topplings;
  }

  Index drop_oslo() {
    int* slopes = &heights_[side_ + 2];
    const auto add_grain = [&](Index at) {
      if (slopes[at]++ == thresholds_[at]) stack_.push_back(at);
    };
    Index topplings = 0;
    for (add_grain(1); !stack_.empty(); ++topplings) {
      const Index at = stack_.back();
      thresholds_[at] = 1 + static_cast<int>(draw(1));
      if ((slopes[at] -= 2) <= thresholds_[at]) stack_.pop_back();
      add_grain(at - 1);
      add_grain(std::min(at + 1, side_));
    }
    return topplings;
  }

  const bool is_manna_;
  const Index side_;
  std::vector<int> heights_;
  std::vector<int> thresholds_;
  std::vector<Index> stack_;
  avalanche::Draws draws_{{}, avalanche::Use::topplings, 0};
  std::uint64_t word_ = 0;
  int bits_left_ = 0;
  Index dropped_ = 0;
};

void compare_model(avalanche::Model model, Index side, Index drops) {
  StackLoop loop(model, side);
  loop.drop(side * side);
  const double plain = best_seconds(1, [&](runtime::Session& /*session*/) {
    const runtime::Stopwatch stopwatch;
    const auto topplings = static_cast<double>(loop.drop(drops));
    return stopwatch.seconds() / topplings;
  });
  const auto by_tasks = [&](runtime::Session& session) {
    const runtime::Stopwatch stopwatch;
    const auto done =
        avalanche::run(session, {{side, model == avalanche::Model::oslo ? 1 : side}, drops, 2, 0, {}, model});
    return stopwatch.seconds() /
           static_cast<double>(done.statistics.total.topplings + done.warm_up_topplings);
  };
  fmt::print("  {:<5} {:<5} drops {:<8} {:6.0f} {:6.0f} {:6.0f}\n", name_of(model), side, drops, 1e-6 / plain,
             1e-6 / best_seconds(1, by_tasks), 1e-6 / best_seconds(2, by_tasks));
}

void driven_piles() {
  fmt::print(
      "avalanches: in M topplings a second, starts included: a plain stack loop, one worker, and two\n");
  for (const auto& [side, drops] :
       {std::pair<Index, Index>{16, 4000000}, {64, 800000}, {256, 80000}, {1024, 8000}})
    compare_with_stack({{side, side}, drops, 4});
  compare_model(avalanche::Model::manna, 256, 30000);
  compare_model(avalanche::Model::oslo, 256, 500000);
}

}  // namespace

std::vector<Group> avalanche_groups() { return {{"avalanches", driven_piles}}; }

}  // namespace scree::bench
