#include "scree/sandpile/head_start/apply_guess.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>

#include "codelets/sandpile/sweep.hpp"
#include "scree/runtime/slices.hpp"
#include "scree/sandpile/head_start/potential.hpp"
#include "scree/sandpile/head_start/sink_distances.hpp"

namespace scree::sandpile {
namespace {

// A sudden drop would heap sand along it, where the slow, wide kernel would have to clear it. So the margin
// fades in from the sink, and from cells at rest.
class LoweredGuess {
 public:
  LoweredGuess(View<const std::uint64_t> guess, std::uint64_t margin, Counts kind, const Domain& domain,
               Rect region)
      : guess_(guess),
        margin_(margin),
        kind_(kind),
        widest_ramp_(std::min(1 + domain.breadth(guess.extent()) / 16, SinkDistances::kFarthest)),
        to_sink_(domain, guess.extent(), region.grown(1), static_cast<Index>(widest_ramp_)) {}

  // A row of `slice`, or one next to it, with a cell more at either end. Beyond the grid, counts are zero.
  std::vector<std::uint64_t> row(Index index, Rect slice) const {
    const auto [width, height] = guess_.extent();
    std::vector<std::uint64_t> counts(slice.width() + 2);
    if (index < 0 || index == height) return counts;
    const Index first = std::max<Index>(slice.left - 1, 0);
    const Index end = std::min(slice.right + 1, width);
    std::uint64_t* lowered = &counts[first - slice.left + 1];
    constexpr std::uint64_t kGentlestSlope = 12;
    const std::uint64_t margin = margin_;
    const std::uint64_t widest_ramp = widest_ramp_;
    const std::uint64_t slope = std::max(kGentlestSlope, margin / widest_ramp);
    const std::uint64_t* guessed = guess_.row(index);
    const std::uint16_t* to_sink = to_sink_.from(index, first);
    const Index from_top_or_bottom = std::min(index + 1, height - index);
    for (Index column = first; column < end; ++column) {
      const std::uint64_t from_sink = to_sink != nullptr
                                          ? to_sink[column - first]
                                          : std::min({from_top_or_bottom, column + 1, width - column});
      const std::uint64_t drop = from_sink > widest_ramp ? margin : std::min(margin, slope * from_sink);
      const std::uint64_t count = guessed[column];
      if (count / 2 >= drop || kind_ == Counts::of_either_sign) {
        lowered[column - first] = count - drop;
      } else if (count > 0) {
        const auto real = static_cast<double>(count);
        lowered[column - first] = static_cast<std::uint64_t>(real * real / (4 * static_cast<double>(drop)));
      }
    }
    return counts;
  }

 private:
  View<const std::uint64_t> guess_;
  std::uint64_t margin_;
  Counts kind_;
  std::uint64_t widest_ramp_;
  SinkDistances to_sink_;
};

// The sums may wrap on the way, but the heights fit.
void topple_slice(RawView start, const LoweredGuess& guess, View<std::int64_t> heights, Rect slice) {
  auto above = guess.row(slice.top - 1, slice);
  auto here = guess.row(slice.top, slice);
  for (Index row = slice.top; row < slice.bottom; ++row) {
    auto below = guess.row(row + 1, slice);
    const Rect cells{slice.left, row, slice.right, row + 1};
    convert_heights(start.window(cells), heights.window(cells));
    std::int64_t* out = heights.row(row) + slice.left;
    for (Index i = 0; i < cells.width(); ++i) {
      out[i] = static_cast<std::int64_t>(out[i] + above[i + 1] + below[i + 1] + here[i] + here[i + 2] -
                                         4 * here[i + 1]);
    }
    above = std::exchange(here, std::move(below));
  }
}

// A negative cell has toppled more often than its sand allows, so untoppling never takes a count below zero.
class HoleFiller {
 public:
  // Only cells in `region` are untoppled, but those next to it lose sand.
  HoleFiller(View<std::int64_t> heights, Rect region, std::vector<std::uint64_t>& top_row,
             const Domain& domain)
      : heights_(heights), sinks_(domain.sinks(heights.bounds())), region_(region), top_row_(top_row) {}

  void fill_from(Rect seeds) {
    seeds = seeds.clipped(region_);
    for (Index row = seeds.top; row < seeds.bottom; ++row) {
      const std::int64_t* cells = heights_.row(row);
      // First in, first out: a deep hole is then not worked off a little at a time.
      holes_.resize(seeds.width());
      std::size_t found = 0;
      for (Index column = seeds.left; column < seeds.right; ++column) {
        holes_[found] = {row, column};
        found += cells[column] < 0 ? 1 : 0;
      }
      for (holes_.resize(found); !holes_.empty(); std::swap(holes_, next_holes_)) {
        next_holes_.clear();
        for (const auto& [hole_row, column] : holes_) untopple(hole_row, column);
      }
    }
  }

 private:
  void untopple(Index row, Index column) {
    if (sinks_.at(row, column)) {
      heights_(row, column) = 0;
      return;
    }
    const std::int64_t times = (3 - heights_(row, column)) / 4;
    heights_(row, column) += 4 * times;
    if (row == 0) top_row_[column] -= times;
    if (row > 0) take(row - 1, column, times);
    if (row + 1 < heights_.height()) take(row + 1, column, times);
    if (column > 0) take(row, column - 1, times);
    if (column + 1 < heights_.width()) take(row, column + 1, times);
  }

  void take(Index row, Index column, std::int64_t grains) {
    const std::int64_t before = std::exchange(heights_(row, column), heights_(row, column) - grains);
    if (before >= 0 && before < grains && region_.contains(row, column))
      next_holes_.emplace_back(row, column);
  }

  View<std::int64_t> heights_;
  Sinks sinks_;
  Rect region_;
  std::vector<std::uint64_t>& top_row_;
  std::vector<std::pair<Index, Index>> holes_;
  std::vector<std::pair<Index, Index>> next_holes_;
};

std::array<Rect, 4> outermost_cells(Rect cells) {
  const auto [left, top, right, bottom] = cells;
  return {Rect{left, top, right, top + 1},
          {left, bottom - 1, right, bottom},
          {left, top, left + 1, bottom},
          {right - 1, top, right, bottom}};
}

// The ghost cells start as zeros, and gather the sand that other blocks are to lose.
void fill_holes_between_blocks(const SignedSand& heights, std::vector<std::uint64_t>& top_row,
                               const Domain& domain) {
  struct Debt {
    Index row, column;
    std::int64_t grains;
  };
  const View<std::int64_t> cells = heights.view();
  while (true) {
    std::vector<Debt> debts;
    heights.for_each_block([&](Rect block) {
      for (Rect ghosts : outermost_cells(block.grown(1))) {
        ghosts = ghosts.clipped(cells.bounds());
        for (Index row = ghosts.top; row < ghosts.bottom; ++row) {
          for (Index column = ghosts.left; column < ghosts.right; ++column) {
            if (cells(row, column) != 0) debts.push_back({row, column, std::exchange(cells(row, column), 0)});
          }
        }
      }
    });
    debts = heights.ranks().concatenate(debts);
    if (debts.empty()) return;
    for (const auto& [row, column, grains] : debts) {
      if (auto* height = heights.find<std::int64_t>(row, column)) *height += grains;
    }
    heights.for_each_block([&](Rect block) {
      HoleFiller filler(cells, block, top_row, domain);
      for (const Rect border : outermost_cells(block)) filler.fill_from(border);
    });
  }
}

}  // namespace

PartlyToppled apply_guess(runtime::Session& session, RawView start, Odometer guess, std::uint64_t margin,
                          Counts kind, const Domain& domain) {
  const Extent cells = start.extent();
  const runtime::Ranks& ranks = session.ranks();
  guess.distribute(ranks);
  guess.fill_ghosts(1);
  const SignedSand heights(cells, {ranks});
  std::vector<std::uint64_t> top_row(cells.width);
  std::mutex mutex;
  std::uint64_t tallest = 0;
  heights.for_each_block([&](Rect block) {
    const LoweredGuess lowered(guess.view(), margin, kind, domain, block);
    if (block.top == 0) std::copy_n(lowered.row(0, block).begin() + 1, block.width(), &top_row[block.left]);
    std::vector<Index> slice_ends;
    runtime::for_each_slice(session, "sandpile_apply_guess", block, [&](Rect slice) {
      topple_slice(start, lowered, heights.view(), slice);
      domain.sinks(slice).clear(heights.view().window(slice));
      // The first and last rows would take sand from other slices, so they wait.
      const Rect inner{slice.left, slice.top + 1, slice.right, slice.bottom - 1};
      HoleFiller(heights.view(), inner, top_row, domain).fill_from(inner);
      // Untoppling raises no cell above 3.
      std::int64_t most = kTallestStable;
      for (Index row = slice.top; row < slice.bottom; ++row) {
        for (const std::int64_t height : std::span(heights.view().row(row) + slice.left, slice.width()))
          most = std::max(most, height);
      }
      const std::lock_guard lock(mutex);
      tallest = std::max<std::uint64_t>(tallest, most);
      slice_ends.insert(slice_ends.end(), {slice.top, slice.bottom - 1});
    });
    HoleFiller filler(heights.view(), block, top_row, domain);
    for (const Index row : slice_ends) filler.fill_from({block.left, row, block.right, row + 1});
  });
  guess = {};
  fill_holes_between_blocks(heights, top_row, domain);
  ranks.reduce(std::span(top_row), runtime::Reduction::sum);

  Heights narrow(cells, bytes_to_hold(tallest_reachable(Order::asynchronous, ranks.maximum(tallest))),
                 {ranks});
  narrow.for_each_slice(session, "sandpile_narrow", [&](Rect slice) {
    convert_heights(heights.view().window(slice), narrow.view().window(slice));
  });
  return {std::move(narrow), std::move(top_row)};
}

}  // namespace scree::sandpile
