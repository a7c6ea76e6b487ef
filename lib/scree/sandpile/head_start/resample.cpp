#include "scree/sandpile/head_start/resample.hpp"

#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "scree/engine/spread.hpp"
#include "scree/runtime/bands.hpp"

namespace scree::sandpile {
namespace {

// Where a fine cell lies among the coarse ones: `fraction` of the way from `before` to the next.
// -1 and the number of coarse cells are the sinks.
struct Position {
  Index before;
  double fraction;
};

Position position_of(Index index, Index fine, Index coarse) {
  const Index scaled = (index + 1) * (coarse + 1);
  return {scaled / (fine + 1) - 1, static_cast<double>(scaled % (fine + 1)) / static_cast<double>(fine + 1)};
}

std::vector<Position> positions(Index fine, Index coarse) {
  std::vector<Position> all(fine);
  for (Index index = 0; index < fine; ++index) all[index] = position_of(index, fine, coarse);
  return all;
}

// Shares each value between the two coarse cells round it. The sinks come first and last.
std::vector<double> shared_out(const std::vector<double>& values, const std::vector<Position>& at,
                               Index coarse) {
  std::vector<double> sums(coarse + 2);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i] == 0) continue;
    sums[at[i].before + 1] += (1 - at[i].fraction) * values[i];
    sums[at[i].before + 2] += at[i].fraction * values[i];
  }
  return sums;
}

void add_row(RawView heights, Index row, double weight, double* sums) {
  if (find_tallest(heights.window({0, row, heights.width(), row + 1})) == 0) return;
  visit_unsigned(heights, [&](auto typed) {
    const auto* cells = typed.row(row);
    for (Index i = 0, end = typed.width(); i < end; ++i) sums[i] += weight * static_cast<double>(cells[i]);
  });
}

Grid<double> averaged(runtime::Session& session, RawView heights, Extent cells) {
  const auto columns = positions(heights.width(), cells.width);
  const auto column_weights = shared_out(std::vector<double>(heights.width(), 1), columns, cells.width);
  engine::fetch_margin(session.ranks(), heights, kResampleReach);
  Grid<double> means(cells);
  runtime::for_each_band(
      session, "sandpile_shrink", {heights.extent().cells() / cells.height, cells.height}, [&](Rect band) {
        std::vector<double> sums(heights.width());
        for (Index row = band.top; row < band.bottom; ++row) {
          std::fill(sums.begin(), sums.end(), 0);
          double row_weight = 0;
          for (Index fine = row * (heights.height() + 1) / (cells.height + 1); fine < heights.height();
               ++fine) {
            const auto [before, fraction] = position_of(fine, heights.height(), cells.height);
            if (before > row) break;
            const double weight = before == row ? 1 - fraction : fraction;
            add_row(heights, fine, weight, sums.data());
            row_weight += weight;
          }
          const auto totals = shared_out(sums, columns, cells.width);
          for (Index column = 0; column < cells.width; ++column) {
            means.view()(row, column) = totals[column + 1] / (row_weight * column_weights[column + 1]);
          }
        }
      });
  return means;
}

// The least shift, up to `longest`, that maps the heights onto themselves.
std::optional<Index> period(RawView heights, Index longest, bool down, const runtime::Ranks& ranks) {
  if (down) engine::fetch_margin(ranks, heights, longest);
  const Rect own = ranks.own_rows(heights.extent());
  for (Index shift = 1; shift <= longest; ++shift) {
    const Index rows = down ? shift : 0;
    const Index bytes = down ? 0 : shift * heights.cell_bytes();
    bool same = true;
    for (Index row = own.top; same && row < own.bottom && row + rows < heights.height(); ++row) {
      same = std::memcmp(heights.row(row), heights.row(row + rows) + bytes, heights.row_bytes() - bytes) == 0;
    }
    if (ranks.all(same)) return shift;
  }
  return std::nullopt;
}

Heights rounded(const Grid<double>& means, const runtime::Ranks& ranks) {
  const Rect own = ranks.own_rows(means.extent());
  const std::span mean(means.view().row(own.top), own.extent().cells());
  const double most = ranks.maximum(mean.empty() ? 0 : *std::max_element(mean.begin(), mean.end()));
  Heights coarse = make_heights(means.extent(), std::llround(most) + 1, ranks);
  // What rounding leaves goes to the next cell, so that no sand is lost.
  double left = 0;
  ranks.relay(std::span(&left, 1), [&] {
    visit_unsigned(coarse.view(), [&](auto typed) {
      double owed = left;
      for (std::size_t i = 0; i < mean.size(); ++i) {
        if (mean[i] == 0) continue;
        const auto whole = static_cast<std::int64_t>(std::max(0.0, mean[i] + owed + 0.5));
        owed += mean[i] - static_cast<double>(whole);
        typed.row(own.top)[i] = whole;
      }
      left = owed;
    });
  });
  return coarse;
}

// About 31 blocks across the shorter side. Every rank gets them all.
Grid<double> block_means(runtime::Session& session, RawView heights) {
  const Index block = divide_up(std::min(heights.width(), heights.height()), 31);
  const Extent blocks{heights.width() / block, heights.height() / block};
  const auto cells_of = [&](Index number) {
    const Index row = number / blocks.width;
    const Index column = number % blocks.width;
    return Rect{column * heights.width() / blocks.width, row * heights.height() / blocks.height,
                (column + 1) * heights.width() / blocks.width, (row + 1) * heights.height() / blocks.height};
  };
  const Rect own = session.ranks().own_rows(heights.extent());
  std::vector<std::uint64_t> grains(blocks.cells());
  runtime::for_each_band_of(
      session, "sandpile_blocks", Rect::of({block * heights.width(), blocks.height}), [&](Rect band) {
        for (Index number = band.top * blocks.width; number < band.bottom * blocks.width; ++number)
          grains[number] = take_census(heights.window(cells_of(number).clipped(own))).grains;
      });
  session.ranks().reduce(std::span(grains), runtime::Reduction::sum);
  Grid<double> means(blocks);
  for (Index number = 0; number < blocks.cells(); ++number)
    means.view().row(0)[number] =
        static_cast<double>(grains[number]) / static_cast<double>(cells_of(number).extent().cells());
  return means;
}

// Tall piles on low ground are no texture.
bool has_peaks(RawView start, const Census& census) {
  return census.tallest / 64 > census.grains / start.extent().cells();
}

// Whether the blocks differ no more than chance would make them.
bool is_even(RawView start, const Census& census, View<double> means) {
  const auto [least, most] = std::minmax_element(means.row(0), means.row(means.height()));
  const double block_cells =
      static_cast<double>(start.extent().cells()) / static_cast<double>(means.extent().cells());
  // A cell's standard deviation is about a third of the tallest, and the extreme means lie some seven apart.
  return block_cells >= 16 && !has_peaks(start, census) &&
         *most - *least < 3 * static_cast<double>(census.tallest) / std::sqrt(block_cells);
}

}  // namespace

Extent halved(Extent cells) {
  // Patterns form differently round a centre cell and a centre corner, so a side keeps its parity.
  const auto half = [](Index side) { return side < 4 ? side : side / 4 * 2 + side % 2; };
  return {half(cells.width), half(cells.height)};
}

Shrinker::Shrinker(runtime::Session& session, RawView start, const Census& census) : session_(session) {
  if (has_peaks(start, census)) return;
  const auto longest = [](Index side) { return std::min<Index>(side / 16, 128); };
  const auto across = period(start, longest(start.width()), false, session.ranks());
  const auto down = across ? period(start, longest(start.height()), true, session.ranks()) : std::nullopt;
  if (down) {
    period_ = {*across, *down};
  } else if (is_even(start, census, block_means(session, start).view())) {
    period_ = {1, 1};
  }
}

Heights Shrinker::shrink(RawView heights, Extent cells) const {
  if (!period_ || 2 * period_->width > cells.width || 2 * period_->height > cells.height) {
    return rounded(averaged(session_, heights, cells), session_.ranks());
  }
  // Whole periods are cut out, so that the pattern meets all four sides as before.
  const Extent kept{cells.width + (heights.width() - cells.width) % period_->width,
                    cells.height + (heights.height() - cells.height) % period_->height};
  return cropped(heights, Rect::of(kept), session_.ranks());
}

Thumbnail thumbnail(runtime::Session& session, RawView start, const Census& census) {
  const Grid<double> means = block_means(session, start);
  if (is_even(start, census, means.view())) {
    return {cropped(start, Rect::of(means.extent()), session.ranks()), true};
  }
  return {rounded(means, session.ranks()), false};
}

void add_enlarged(RawView coarse, double weight, View<double> fine, Rect band) {
  const auto columns = positions(fine.width(), coarse.width());
  // Beyond its outermost cells, the coarse grid is taken to go on as it ends.
  std::vector<double> blend(coarse.width() + 2);
  for (Index row = band.top; row < band.bottom; ++row) {
    const auto [before, fraction] = position_of(row, fine.height(), coarse.height());
    std::fill(blend.begin(), blend.end(), 0);
    add_row(coarse, std::max<Index>(before, 0), weight * (1 - fraction), &blend[1]);
    add_row(coarse, std::min(before + 1, coarse.height() - 1), weight * fraction, &blend[1]);
    blend.front() = blend[1];
    blend.back() = blend[coarse.width()];

    double* values = fine.row(row);
    for (Index column = 0; column < fine.width(); ++column) {
      const double* pair = &blend[columns[column].before + 1];
      values[column] += pair[0] + columns[column].fraction * (pair[1] - pair[0]);
    }
  }
}

}  // namespace scree::sandpile
