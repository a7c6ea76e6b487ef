#include "scree/sandpile/head_start/resample.hpp"

#include <array>
#include <cmath>
#include <mutex>
#include <optional>
#include <vector>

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

// Of the fine cells from `first` up to `end`.
std::vector<Position> positions(Index first, Index end, Index fine, Index coarse) {
  std::vector<Position> all(end - first);
  for (Index index = first; index < end; ++index) all[index - first] = position_of(index, fine, coarse);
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

void add_row(RawView heights, Index row, Rect columns, double weight, double* sums) {
  const RawView part = heights.window({columns.left, row, columns.right, row + 1});
  if (find_tallest(part) == 0) return;
  visit_unsigned(part, [&](auto typed) {
    const auto* cells = typed.row(0);
    for (Index i = 0, end = typed.width(); i < end; ++i) sums[i] += weight * static_cast<double>(cells[i]);
  });
}

engine::DistributedGridOf<double> averaged(runtime::Session& session, RawView heights, Extent cells) {
  const Extent fine = heights.extent();
  const auto sources_of = [&](Rect part) {
    const auto across = [&](Index column) { return column * (fine.width + 1) / (cells.width + 1); };
    const auto down = [&](Index row) { return row * (fine.height + 1) / (cells.height + 1); };
    return Rect{across(part.left), down(part.top), across(part.right + 1), down(part.bottom + 1)}
        .grown(1)
        .clipped(Rect::of(fine));
  };
  engine::DistributedGridOf<double> means(cells, {session.ranks()});
  const engine::Fetched sources =
      engine::DistributedView(heights, session.ranks()).fetch_for(means, sources_of);
  means.for_each_slice(session, "sandpile_shrink", [&](Rect slice) {
    const Rect read = sources_of(slice);
    const auto columns = positions(read.left, read.right, fine.width, cells.width);
    std::vector<double> sums(read.width(), 1);
    const auto column_weights = shared_out(sums, columns, cells.width);
    for (Index row = slice.top; row < slice.bottom; ++row) {
      std::fill(sums.begin(), sums.end(), 0);
      double row_weight = 0;
      for (Index source = row * (fine.height + 1) / (cells.height + 1); source < fine.height; ++source) {
        const auto [before, fraction] = position_of(source, fine.height, cells.height);
        if (before > row) break;
        const double weight = before == row ? 1 - fraction : fraction;
        add_row(sources.cells, source, read, weight, sums.data());
        row_weight += weight;
      }
      const auto totals = shared_out(sums, columns, cells.width);
      for (Index column = slice.left; column < slice.right; ++column)
        means.view()(row, column) = totals[column + 1] / (row_weight * column_weights[column + 1]);
    }
  });
  return means;
}

// The least shift, up to `longest`, that maps the heights onto themselves.
std::optional<Index> period(const engine::DistributedView& heights, Index longest, bool down) {
  const auto shifted = [down](Rect cells, Index by) {
    return cells.placed_in(down ? Rect{0, by} : Rect{by, 0});
  };
  const engine::Fetched ahead =
      heights.fetch_for(heights, [&](Rect block) { return block.joined(shifted(block, longest)); });
  for (Index shift = 1; shift <= longest; ++shift) {
    bool same = true;
    heights.for_each_block(shifted(Rect::of(heights.extent()), -shift), [&](Rect part) {
      const RawView here = ahead.cells.window(part);
      const RawView there = ahead.cells.window(shifted(part, shift));
      for (Index row = 0; same && row < part.height(); ++row)
        same = std::memcmp(here.row(row), there.row(row), here.row_bytes()) == 0;
    });
    if (heights.ranks().all(same)) return shift;
  }
  return std::nullopt;
}

// The result is the same on any ranks, which a checkpoint from a coarse level relies on.
Heights rounded(const engine::DistributedView& means) {
  const auto most = means.maximum<double>([&](Rect block) {
    const View<double> cells = means.view().window(block).as<double>();
    double largest = 0;
    for (Index row = 0; row < cells.height(); ++row)
      largest = std::max(largest, *std::max_element(cells.row(row), cells.row(row) + cells.width()));
    return largest;
  });
  Heights coarse = make_heights(means.extent(), std::llround(most) + 1, means.ranks());
  // What rounding leaves goes to the next cell, so that no sand is lost.
  double left_over = 0;
  engine::scan_on_first({{means}, coarse}, [&](Rect rows, std::span<const RawView> grids) {
    visit_unsigned(grids[1], [&](auto typed) {
      double owed = left_over;
      for (Index row = rows.top; row < rows.bottom; ++row) {
        const double* mean = grids[0].as<double>().row(row);
        for (Index i = 0; i < rows.right; ++i) {
          const auto whole =
              mean[i] == 0 ? 0 : static_cast<std::int64_t>(std::max(0.0, mean[i] + owed + 0.5));
          if (mean[i] != 0) owed += mean[i] - static_cast<double>(whole);
          typed.row(row)[i] = whole;
        }
      }
      left_over = owed;
    });
  });
  return coarse;
}

// The means of squares, about 31 across the shorter side. Every rank gets them all.
Grid<double> square_means(runtime::Session& session, RawView heights) {
  const Index side = divide_up(std::min(heights.width(), heights.height()), 31);
  const Blocks squares{heights.extent(), {heights.width() / side, heights.height() / side}};
  std::vector<std::uint64_t> grains(squares.rank_grid.cells());
  std::mutex mutex;
  engine::DistributedView(heights, session.ranks())
      .for_each_slice(session, "sandpile_blocks", [&](Rect slice) {
        squares.for_each_holder(slice, [&](Index square, Rect part) {
          const std::uint64_t in_part = take_census(heights.window(part)).grains;
          const std::lock_guard lock(mutex);
          grains[square] += in_part;
        });
      });
  session.ranks().reduce(std::span(grains), runtime::Reduction::sum);
  Grid<double> means(squares.rank_grid);
  for (Index square = 0; square < std::ssize(grains); ++square)
    means.view().row(0)[square] =
        static_cast<double>(grains[square]) / static_cast<double>(squares.of(square).extent().cells());
  return means;
}

// Tall piles on low ground are no texture.
bool has_peaks(RawView start, const Census& census) {
  return census.tallest / 64 > census.grains / start.extent().cells();
}

// Whether the squares differ no more than chance would make them.
bool is_even(RawView start, const Census& census, View<double> means) {
  const auto [least, most] = std::minmax_element(means.row(0), means.row(means.height()));
  const double square_cells =
      static_cast<double>(start.extent().cells()) / static_cast<double>(means.extent().cells());
  // A cell's standard deviation is about a third of the tallest, and the extreme means lie some seven apart.
  return square_cells >= 16 && !has_peaks(start, census) &&
         *most - *least < 3 * static_cast<double>(census.tallest) / std::sqrt(square_cells);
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
  const auto across = period({start, session.ranks()}, longest(start.width()), false);
  const auto down = across ? period({start, session.ranks()}, longest(start.height()), true) : std::nullopt;
  if (down) {
    period_ = {*across, *down};
  } else if (is_even(start, census, square_means(session, start).view())) {
    period_ = {1, 1};
  }
}

Heights Shrinker::shrink(RawView heights, Extent cells) const {
  if (!period_ || 2 * period_->width > cells.width || 2 * period_->height > cells.height) {
    return rounded(averaged(session_, heights, cells));
  }
  // Whole periods are cut out, so that the pattern meets all four sides as before.
  const Extent kept{cells.width + (heights.width() - cells.width) % period_->width,
                    cells.height + (heights.height() - cells.height) % period_->height};
  return cropped(heights, Rect::of(kept), session_.ranks());
}

Thumbnail thumbnail(runtime::Session& session, RawView start, const Census& census) {
  const Grid<double> means = square_means(session, start);
  if (is_even(start, census, means.view())) {
    return {cropped(start, Rect::of(means.extent()), session.ranks()), true};
  }
  return {rounded({means.view(), session.ranks()}), false};
}

Enlargement::Enlargement(RawView coarse, const engine::DistributedGridOf<double>& fine)
    : coarse_(coarse.extent()),
      fine_(fine.view()),
      heights_(engine::DistributedView(coarse, fine.ranks()).fetch_for(fine, [this](Rect block) {
        return sources_of(block);
      })) {}

Rect Enlargement::sources_of(Rect part) const {
  const auto across = [&](Index column) { return position_of(column, fine_.width(), coarse_.width).before; };
  const auto down = [&](Index row) { return position_of(row, fine_.height(), coarse_.height).before; };
  return Rect{across(part.left), down(part.top), across(part.right - 1) + 2, down(part.bottom - 1) + 2}
      .clipped(Rect::of(coarse_));
}

void Enlargement::add(double weight, Rect slice) const {
  const auto columns = positions(slice.left, slice.right, fine_.width(), coarse_.width);
  const Rect read = sources_of(slice);
  // Beyond its outermost cells, the coarse grid is taken to go on as it ends.
  std::vector<double> blend(read.width() + 2);
  for (Index row = slice.top; row < slice.bottom; ++row) {
    const auto [before, fraction] = position_of(row, fine_.height(), coarse_.height);
    std::fill(blend.begin(), blend.end(), 0);
    add_row(heights_.cells, std::max<Index>(before, 0), read, weight * (1 - fraction), &blend[1]);
    add_row(heights_.cells, std::min(before + 1, coarse_.height - 1), read, weight * fraction, &blend[1]);
    blend.front() = blend[1];
    blend.back() = blend[read.width()];
    double* values = &fine_(row, slice.left);
    for (Index i = 0; i < slice.width(); ++i) {
      const double* pair = &blend[columns[i].before + 1 - read.left];
      values[i] += pair[0] + columns[i].fraction * (pair[1] - pair[0]);
    }
  }
}

}  // namespace scree::sandpile
