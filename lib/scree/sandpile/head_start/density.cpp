#include "scree/sandpile/head_start/density.hpp"

#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "codelets/sandpile/multigrid.hpp"
#include "scree/sandpile/head_start/resample.hpp"
#include "scree/sandpile/head_start/symmetry.hpp"

namespace scree::sandpile {
namespace {

// The two kept coarse cells round a fine one. Beyond its outermost cells, a grid is taken to go on as it
// ends.
struct Between {
  std::int32_t before, after;
  float fraction;
};

Between between(Index index, Index fine, Index coarse, bool is_folded) {
  const auto [before, fraction] = position_of(index, fine, coarse);
  const auto kept = [&](Index cell) {
    cell = std::clamp<Index>(cell, 0, coarse - 1);
    return static_cast<std::int32_t>(is_folded ? std::min(cell, coarse - 1 - cell) : cell);
  };
  return {kept(before), kept(before + 1), static_cast<float>(fraction)};
}

Rect coarse_cells_for(Rect part, Extent fine, Extent coarse) {
  const auto across = [&](Index column) { return position_of(column, fine.width, coarse.width).before; };
  const auto down = [&](Index row) { return position_of(row, fine.height, coarse.height).before; };
  return {across(part.left) - 2, down(part.top) - 2, across(part.right) + 2, down(part.bottom) + 2};
}

// One result, row after row of a slice. Each coarse row is widened once.
class Enlargement {
 public:
  Enlargement(const CoarseResult& result, RawView heights, const Fold& fine, Rect slice)
      : coarse_(result.fold),
        heights_(heights),
        fine_height_(fine.whole.height),
        weight_(static_cast<float>(result.weight * kDensityUnits)),
        left_(slice.left) {
    for (Index column = slice.left; column < slice.right; ++column)
      columns_.push_back(between(column, fine.whole.width, coarse_.whole.width, coarse_.across));
  }

  // Later rows must not begin farther left.
  void add_to(Rect cells, float* sums) {
    const auto [before, after, fraction] =
        between(cells.top, fine_height_, coarse_.whole.height, coarse_.down);
    const float* upper = widened(before, cells);
    const float* lower = widened(after, cells);
    const float upper_weight = weight_ * (1 - fraction);
    const float lower_weight = weight_ * fraction;
    for (Index i = 0, end = cells.width(); i < end; ++i)
      sums[i] += upper_weight * upper[i] + lower_weight * lower[i];
  }

 private:
  const float* widened(Index row, Rect cells) {
    auto& [held_row, values] = rows_[row % 2];
    values.resize(columns_.size());
    if (std::exchange(held_row, row) != row) {
      visit_unsigned(heights_, [&, out = values.data()](auto typed) {
        const auto* coarse = typed.row(row);
        const Between* columns = columns_.data();
        for (Index i = cells.left - left_, end = cells.right - left_; i < end; ++i) {
          const int first = static_cast<int>(coarse[columns[i].before]);
          const int rise = static_cast<int>(coarse[columns[i].after]) - first;
          out[i] = static_cast<float>(first) + columns[i].fraction * static_cast<float>(rise);
        }
      });
    }
    return &values[cells.left - left_];
  }

  struct WideRow {
    Index row = -1;
    std::vector<float> values;
  };

  Fold coarse_;
  RawView heights_;
  Index fine_height_;
  float weight_;
  Index left_;
  std::vector<Between> columns_;
  std::array<WideRow, 2> rows_;
};

}  // namespace

bool is_typical(runtime::Session& session, const CoarseResult& result, const Domain& domain) {
  // As measured: the grains that are missing for each cell along the sink, and four standard deviations of a
  // cell's share in the sum.
  constexpr double kMissingOnRim = 0.35;
  constexpr double kSpread = 1.5;
  if (!domain.is_rectangle() || result.fold != Fold{result.fold.whole}) return false;
  const auto fits = [&](Rect window, Index rim) {
    const auto cells = static_cast<double>(window.extent().cells());
    const auto grains = static_cast<double>(take_census(session, result.heights, window).grains);
    return std::abs(grains + kMissingOnRim * static_cast<double>(rim) - kTypicalDensity * cells) <
           kSpread * std::sqrt(cells);
  };
  const auto [width, height] = result.fold.whole;
  return fits(result.heights.bounds(), 2 * (width + height)) &&
         fits({width / 4, height / 4, 3 * width / 4, 3 * height / 4}, 0);
}

Density expected_density(runtime::Session& session, const Fold& fold, std::span<const CoarseResult> results) {
  Density density(fold.kept(), {session.ranks()});
  std::vector<engine::Fetched> sources;
  for (const CoarseResult& result : results) {
    const engine::DistributedView heights(result.heights, session.ranks());
    if (result.fold.diagonal) fill_below_diagonal(session, heights);
    sources.push_back(heights.fetch_for(
        density, [&](Rect block) { return coarse_cells_for(block, fold.whole, result.fold.whole); }));
  }
  density.for_each_slice(session, "sandpile_density", [&](Rect slice) {
    std::vector<Enlargement> enlargements;
    for (std::size_t i = 0; i < results.size(); ++i)
      enlargements.emplace_back(results[i], sources[i].cells, fold, slice);
    // The offset makes the conversion round to the nearest, for either sign.
    constexpr int kOffset = 1 << 15;
    std::vector<float> sums;
    for (Index row = slice.top; row < slice.bottom; ++row) {
      const Rect cells = fold.row_of(slice, row);
      if (cells.empty()) return;
      sums.assign(cells.width(), kOffset + 0.5F);
      for (Enlargement& enlargement : enlargements) enlargement.add_to(cells, sums.data());
      std::transform(sums.begin(), sums.end(), &density.view()(row, cells.left),
                     [](float sum) { return static_cast<std::int16_t>(static_cast<int>(sum) - kOffset); });
    }
  });
  return density;
}

}  // namespace scree::sandpile
