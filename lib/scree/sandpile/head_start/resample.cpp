#include "scree/sandpile/head_start/resample.hpp"

#include <array>
#include <cmath>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "scree/sandpile/head_start/symmetry.hpp"

namespace scree::sandpile {
namespace {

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

// Returns whether the row has any sand.
bool add_row(RawView heights, Index row, Rect columns, double weight, double* sums) {
  const RawView part = heights.window({columns.left, row, columns.right, row + 1});
  if (find_tallest(part) == 0) return false;
  visit_unsigned(part, [&](auto typed) {
    const auto* cells = typed.row(0);
    for (Index i = 0, end = typed.width(); i < end; ++i) sums[i] += weight * static_cast<double>(cells[i]);
  });
  return true;
}

Heights averaged(runtime::Session& session, RawView heights, const Fold& fold, Extent cells) {
  const Extent fine = fold.whole;
  // The first rows and columns are those that the last may mirror.
  const auto sources_of = [&](Rect part) {
    const auto across = [&](Index column) { return column * (fine.width + 1) / (cells.width + 1); };
    const auto down = [&](Index row) { return row * (fine.height + 1) / (cells.height + 1); };
    return Rect{across(part.left), down(part.top), across(part.right + 1), down(part.bottom + 1)}
        .grown({9, 9, 1, 1})
        .clipped(Rect::of(fine));
  };
  Heights means(fold.on(cells).kept(), heights.cell_bytes(), {session.ranks()});
  const engine::Fetched sources =
      engine::DistributedView(heights, session.ranks()).fetch_for(means, sources_of);
  means.for_each_slice(session, "sandpile_shrink", [&](Rect slice) {
    const Rect read = sources_of(slice);
    const Rect kept = read.clipped(heights.bounds());
    const auto columns = positions(read.left, read.right, fine.width, cells.width);
    std::vector<double> sums(read.width(), 1);
    const auto column_weights = shared_out(sums, columns, cells.width);
    bool has_sand = true;
    for (Index row = slice.top; row < slice.bottom; ++row) {
      if (std::exchange(has_sand, false)) std::fill(sums.begin(), sums.end(), 0);
      double row_weight = 0;
      for (Index source = row * (fine.height + 1) / (cells.height + 1); source < fine.height; ++source) {
        const auto [before, fraction] = position_of(source, fine.height, cells.height);
        if (before > row) break;
        const double weight = before == row ? 1 - fraction : fraction;
        has_sand |= add_row(sources.cells, fold.kept_row(source), kept, weight, sums.data());
        row_weight += weight;
      }
      if (!has_sand) continue;
      for (Index column = kept.right; column < read.right; ++column)
        sums[column - read.left] = sums[fold.kept_column(column) - read.left];
      const auto totals = shared_out(sums, columns, cells.width);
      visit_unsigned(means.view(), [&](auto typed) {
        for (Index column = slice.left; column < slice.right; ++column)
          typed(row, column) =
              dithered(totals[column + 1] / (row_weight * column_weights[column + 1]), row, column);
      });
    }
  });
  return means;
}

// The least shift, up to `longest`, that maps the heights onto themselves.
std::optional<Index> period(runtime::Session& session, RawView start, Index longest, bool down) {
  const engine::DistributedView heights(start, session.ranks());
  const auto shifted = [down](Rect cells, Index by) {
    return cells.placed_in(down ? Rect{0, by} : Rect{by, 0});
  };
  const engine::Fetched ahead =
      heights.fetch_for(heights, [&](Rect block) { return block.joined(shifted(block, longest)); });
  for (Index shift = 1; shift <= longest; ++shift) {
    const auto repeats = [&](Rect piece) {
      return same_cells(ahead.cells.window(piece), ahead.cells.window(shifted(piece, shift)));
    };
    if (holds_everywhere(session, heights, shifted(start.bounds(), -shift), repeats)) return shift;
  }
  return std::nullopt;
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

std::uint64_t dithered(double mean, Index row, Index column) {
  constexpr std::uint32_t kRowStep = 3242174889;  // 2^32 over the plastic number, and over its square
  constexpr std::uint32_t kColumnStep = 2447445414;
  const auto threshold = static_cast<std::uint32_t>(kRowStep * row + kColumnStep * column);
  // A whole mean stays as it is, even with an error of rounding.
  return static_cast<std::uint64_t>(mean + std::clamp(0x1p-32 * threshold, 0.001, 0.999));
}

bool has_peaks(RawView start, const Census& census) {
  return census.tallest / 64 > census.grains / start.extent().cells();
}

Position position_of(Index index, Index fine, Index coarse) {
  const Index scaled = (index + 1) * (coarse + 1);
  return {scaled / (fine + 1) - 1, static_cast<double>(scaled % (fine + 1)) / static_cast<double>(fine + 1)};
}

Extent halved(Extent cells) {
  // Patterns form differently round a centre cell and a centre corner, so a side keeps its parity.
  const auto half = [](Index side) { return side < 4 ? side : side / 4 * 2 + side % 2; };
  return {half(cells.width), half(cells.height)};
}

Shrinker::Shrinker(runtime::Session& session, RawView start, const Census& census) : session_(session) {
  if (has_peaks(start, census)) return;
  const auto longest = [](Index side) { return std::min<Index>(side / 16, 128); };
  const auto across = period(session, start, longest(start.width()), false);
  const auto down = across ? period(session, start, longest(start.height()), true) : std::nullopt;
  if (down) {
    period_ = {*across, *down};
  } else if (is_even(start, census, square_means(session, start).view())) {
    period_ = {1, 1};
  }
}

bool Shrinker::crops(Extent cells) const {
  return period_ && 2 * period_->width <= halved(cells).width && 2 * period_->height <= halved(cells).height;
}

Extent Shrinker::smaller(Extent cells) const {
  const Extent half = halved(cells);
  if (!crops(cells)) return half;
  // Whole periods are cut out, so that the pattern meets all four sides as before.
  const auto [across, down] = period_.value_or(Extent{1, 1});
  return {half.width + (cells.width - half.width) % across,
          half.height + (cells.height - half.height) % down};
}

Heights Shrinker::shrink(RawView heights, const Fold& fold) const {
  const Extent cells = smaller(fold.whole);
  return crops(fold.whole) ? cropped_sand(session_, heights, Rect::of(fold.on(cells).kept()))
                           : averaged(session_, heights, fold, cells);
}

Thumbnail thumbnail(runtime::Session& session, RawView start, const Census& census) {
  const Grid<double> means = square_means(session, start);
  if (is_even(start, census, means.view())) {
    return {cropped(start, Rect::of(means.extent()), session.ranks()), true};
  }
  Heights heights = make_heights(means.extent(), census.tallest, session.ranks());
  heights.for_each_block([&](Rect block) {
    for (Index row = block.top; row < block.bottom; ++row) {
      for (Index column = block.left; column < block.right; ++column)
        set_height(heights.view(), row, column, dithered(means.view()(row, column), row, column));
    }
  });
  return {std::move(heights), false};
}

}  // namespace scree::sandpile
