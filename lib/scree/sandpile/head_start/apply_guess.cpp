#include "scree/sandpile/head_start/apply_guess.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "codelets/sandpile/sweep.hpp"
#include "scree/engine/spread.hpp"
#include "scree/runtime/bands.hpp"
#include "scree/sandpile/head_start/shore.hpp"

namespace scree::sandpile {
namespace {

// A sudden drop would heap sand along it, where the slow, wide kernel would have to clear it. So the margin
// fades in from the sink, and from cells at rest.
class LoweredGuess {
 public:
  LoweredGuess(View<const std::uint64_t> guess, std::uint64_t margin, Counts kind, const Domain& domain,
               Rect rows)
      : guess_(guess),
        margin_(margin),
        kind_(kind),
        widest_ramp_(std::min(1 + domain.breadth(guess.extent()) / 16, ShoreDistances::kFarthest)),
        shore_(domain, guess.extent(), rows.grown(1), static_cast<Index>(widest_ramp_)) {}

  // One of `rows`, or next to them, with the sink's zero at either end.
  std::vector<std::uint64_t> row(Index index) const {
    const auto [width, height] = guess_.extent();
    std::vector<std::uint64_t> counts(width + 2);
    if (index < 0 || index == height) return counts;

    constexpr std::uint64_t kGentlestSlope = 12;
    const std::uint64_t margin = margin_;
    const std::uint64_t widest_ramp = widest_ramp_;
    const std::uint64_t slope = std::max(kGentlestSlope, margin / widest_ramp);
    const std::uint64_t* guessed = guess_.row(index);
    const std::uint16_t* from_shore = shore_.row(index);
    const Index from_top_or_bottom = std::min(index + 1, height - index);
    for (Index column = 0; column < width; ++column) {
      const std::uint64_t from_sink = from_shore != nullptr
                                          ? from_shore[column]
                                          : std::min({from_top_or_bottom, column + 1, width - column});
      const std::uint64_t drop = from_sink > widest_ramp ? margin : std::min(margin, slope * from_sink);
      const std::uint64_t count = guessed[column];
      if (count / 2 >= drop || kind_ == Counts::of_either_sign) {
        counts[column + 1] = count - drop;
      } else if (count > 0) {
        const auto real = static_cast<double>(count);
        counts[column + 1] = static_cast<std::uint64_t>(real * real / (4 * static_cast<double>(drop)));
      }
    }
    return counts;
  }

 private:
  View<const std::uint64_t> guess_;
  std::uint64_t margin_;
  Counts kind_;
  std::uint64_t widest_ramp_;
  ShoreDistances shore_;
};

// The sums may wrap on the way, but the heights fit.
void topple_band(RawView start, const LoweredGuess& guess, View<std::int64_t> heights, Rect band) {
  auto above = guess.row(band.top - 1);
  auto here = guess.row(band.top);
  for (Index row = band.top; row < band.bottom; ++row) {
    auto below = guess.row(row + 1);
    const Rect cells{0, row, band.right, row + 1};
    convert_heights(start.window(cells), heights.window(cells));
    std::int64_t* out = heights.row(row);
    for (Index i = 0; i < cells.right; ++i) {
      out[i] = static_cast<std::int64_t>(out[i] + above[i + 1] + below[i + 1] + here[i] + here[i + 2] -
                                         4 * here[i + 1]);
    }
    above = std::exchange(here, std::move(below));
  }
}

// A negative cell has toppled more often than its sand allows, so untoppling never takes a count below zero.
class HoleFiller {
 public:
  // Only cells in `rows` are untoppled, but the rows next to them lose sand.
  HoleFiller(View<std::int64_t> heights, Rect rows, std::vector<std::uint64_t>& top_row, const Domain& domain)
      : heights_(heights), sinks_(domain.sinks(heights.bounds())), rows_(rows), top_row_(top_row) {}

  void fill_from(Rect seeds) {
    seeds = seeds.clipped(rows_);
    for (Index row = seeds.top; row < seeds.bottom; ++row) {
      const std::int64_t* cells = heights_.row(row);
      // First in, first out: a deep hole is then not worked off a little at a time.
      holes_.resize(seeds.width());
      std::size_t found = 0;
      for (Index column = 0; column < seeds.right; ++column) {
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
    if (before >= 0 && before < grains && rows_.contains(row, column)) next_holes_.emplace_back(row, column);
  }

  View<std::int64_t> heights_;
  Sinks sinks_;
  Rect rows_;
  std::vector<std::uint64_t>& top_row_;
  std::vector<std::pair<Index, Index>> holes_;
  std::vector<std::pair<Index, Index>> next_holes_;
};

// The rows just outside a rank's own start as zeros, and gather what their holders are owed.
void fill_holes_across_ranks(const runtime::Ranks& ranks, View<std::int64_t> heights, HoleFiller& filler) {
  struct Debt {
    Index row, column;
    std::int64_t grains;
  };
  const Rect own = ranks.own_rows(heights.extent());
  for (bool settled = !ranks.several(); !settled;) {
    std::vector<Debt> debts;
    for (const Index row : {own.top - 1, own.bottom}) {
      for (Index column = 0; !own.empty() && heights.bounds().contains(row, column); ++column) {
        if (heights(row, column) != 0) debts.push_back({row, column, std::exchange(heights(row, column), 0)});
      }
    }
    debts = ranks.concatenate(debts);
    for (const auto& [row, column, grains] : debts) {
      if (own.contains(row, column)) heights(row, column) += grains;
    }
    for (const Index row : {own.top, own.bottom - 1}) filler.fill_from({0, row, own.right, row + 1});
    settled = debts.empty();
  }
}

}  // namespace

PartlyToppled apply_guess(runtime::Session& session, RawView start, Odometer guess, std::uint64_t margin,
                          Counts kind, const Domain& domain) {
  const Extent cells = start.extent();
  const runtime::Ranks& ranks = session.ranks();
  engine::fetch_margin(ranks, guess.view(), 1);
  const Rect own = ranks.own_rows(cells);
  const LoweredGuess lowered(guess.view(), margin, kind, domain, own);
  // Only the rank that holds it needs it right.
  std::vector<std::uint64_t> top_row = lowered.row(own.contains(0, 0) ? 0 : -1);
  top_row = {top_row.begin() + 1, top_row.end() - 1};

  const Grid<std::int64_t> heights(cells);
  std::mutex mutex;
  std::vector<Index> band_ends;
  std::uint64_t tallest = 0;
  runtime::for_each_band(session, "sandpile_apply_guess", cells, [&](Rect band) {
    topple_band(start, lowered, heights.view(), band);
    domain.sinks(band).clear(heights.view().window(band));
    const Rect inner{0, band.top + 1, band.right, band.bottom - 1};
    HoleFiller(heights.view(), inner, top_row, domain).fill_from(inner);
    // Untoppling raises no cell above 3.
    std::int64_t most = kTallestStable;
    for (const std::int64_t height : std::span(heights.view().row(band.top), band.extent().cells())) {
      most = std::max(most, height);
    }
    const std::lock_guard lock(mutex);
    tallest = std::max<std::uint64_t>(tallest, most);
    band_ends.insert(band_ends.end(), {band.top, band.bottom - 1});
  });
  guess = {};

  HoleFiller filler(heights.view(), own, top_row, domain);
  for (const Index row : band_ends) filler.fill_from({0, row, cells.width, row + 1});
  fill_holes_across_ranks(ranks, heights.view(), filler);
  ranks.broadcast(std::span(top_row), ranks.bands(cells).holder(0, 0));
  tallest = ranks.maximum(tallest);

  Heights narrow(cells, bytes_to_hold(tallest_reachable(Order::asynchronous, tallest)));
  runtime::for_each_band(session, "sandpile_narrow", cells, [&](Rect band) {
    convert_heights(heights.view().window(band), narrow.view().window(band));
  });
  return {std::move(narrow), std::move(top_row)};
}

}  // namespace scree::sandpile
