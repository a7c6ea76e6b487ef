#include "scree/sandpile/head_start/potential.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <stdexcept>

#include "scree/sandpile/head_start/masked_poisson.hpp"
#include "scree/sandpile/head_start/neighbours.hpp"
#include "scree/sandpile/head_start/symmetry.hpp"
#include "scree/sandpile/lattice/guess.hpp"

namespace scree::sandpile {
namespace {

std::uint64_t nearest_modular(std::uint64_t bits) {
  auto count = std::bit_cast<double>(bits);
  if (std::abs(count) >= 0x1p62) count = 2 * std::remainder(count / 2, 0x1p63);
  return count >= 0x1p62 ? static_cast<std::uint64_t>(count)
                         : static_cast<std::int64_t>(count + std::copysign(0.5, count));
}

// The solver for masks knows no mirrors, so it gets the whole grid.
void solve_unfolded(runtime::Session& session, const FoldedStart& start, const SandLoad& sand,
                    const engine::DistributedView& u, double tolerance) {
  const Fold& fold = start.fold;
  Load load(fold.kept(), {session.ranks()});
  load.for_each_slice(session, "sandpile_load", [&](Rect slice) {
    for (Index row = slice.top; row < slice.bottom; ++row) {
      const Rect cells = fold.row_of(slice, row);
      sand_load_row(sand, cells, load.view().row(row) + cells.left);
    }
  });
  load = unfolded(session, std::move(load), fold);
  const Field solution = solve_masked_poisson(session, start.domain, load.view(), tolerance);
  load = {};
  copy_refolded(session, solution, {fold.whole}, u, fold);
}

// Toppling every cell changes nothing there, so the counts are found beside those of one cell. At rest, some
// cell has never toppled.
Odometer odometer_without_sink(runtime::Session& session, FoldedStart start, RawView result) {
  start.domain = start.domain.with_sinks(result.extent(), {{0, 0}});
  Odometer odometer = solve_for_odometer(session, start, result);
  const auto for_each_count = [&](Rect block, const auto& action) {
    for (Index row = block.top; row < block.bottom; ++row)
      std::for_each_n(&odometer.view()(row, block.left), block.width(), action);
  };
  const auto lowest = odometer.maximum<std::int64_t>([&](Rect block) {
    std::int64_t most = 0;
    for_each_count(block,
                   [&](std::uint64_t count) { most = std::max(most, static_cast<std::int64_t>(-count)); });
    return most;
  });
  odometer.for_each_block(
      [&](Rect block) { for_each_count(block, [&](std::uint64_t& count) { count += lowest; }); });
  return odometer;
}

}  // namespace

SignedSand difference(runtime::Session& session, Extent cells, RawView plus, RawView minus) {
  SignedSand sand(cells, {session.ranks()});
  sand.for_each_slice(session, "sandpile_difference", [&](Rect slice) {
    if (!plus.bounds().empty()) convert_heights(plus.window(slice), sand.view().window(slice));
    visit_unsigned(minus, [&](auto taken) {
      for (Index row = slice.top; row < std::min(slice.bottom, taken.height()); ++row) {
        std::int64_t* grains = &sand.view()(row, slice.left);
        std::transform(grains, grains + slice.width(), &taken(row, slice.left), grains,
                       std::minus<std::int64_t>());
      }
    });
  });
  return sand;
}

Aim aim_from(runtime::Session& session, const FoldedStart& level, std::span<const CoarseResult> results) {
  if (!level.domain.is_open_square()) return {.density = lattice::expected_density(session, level, results)};
  if (is_typical(session, results.front(), level.domain)) return {.more = kTypicalDensity};
  return {.density = expected_density(session, level.fold, results)};
}

Odometer counts_to_reach(runtime::Session& session, const FoldedStart& start, const Aim& aim) {
  // It first holds the solution, as doubles.
  Odometer counts(start.fold.kept(), {session.ranks()});
  const SandLoad load{start.sand, start.sign == Sign::plus ? 1.0 : -1.0, -aim.more, aim.density.view()};
  if (!start.domain.is_open_square()) {
    lattice::solve_for_counts(session, start, aim, counts);
  } else if (start.domain.is_rectangle()) {
    solve_poisson(session, start.fold, load, counts, aim.tolerance);
  } else {
    solve_unfolded(session, start, load, counts, aim.tolerance);
  }
  counts.for_each_slice(session, "sandpile_round", [&](Rect slice) {
    for (Index row = slice.top; row < slice.bottom; ++row) {
      const Rect cells = start.fold.row_of(slice, row);
      const std::span values(counts.view().row(row) + cells.left, cells.width());
      if (aim.kind == Counts::natural) {
        round_counts(values, aim.raised);
      } else {
        std::transform(values.begin(), values.end(), values.begin(),
                       [](auto bits) { return nearest_modular(bits); });
      }
    }
  });
  return counts;
}

std::uint64_t topple_by(runtime::Session& session, const FoldedStart& start, const Odometer& counts) {
  if (!start.domain.is_open_square()) return lattice::topple_by(session, start, counts);
  counts.fill_ghosts(1);
  const auto read = [&](Rect cells, std::uint64_t* values) {
    copy_cells(counts.view().window(cells), View(values, cells.extent()));
  };
  std::atomic<std::uint64_t> bound = 0;
  counts.for_each_slice(session, "sandpile_topple_by", [&](Rect slice) {
    for_each_row_with_neighbours<std::uint64_t>(start.fold, slice, 0, read, [&](Rect cells, auto rows) {
      bound |= add_laplacian_on(start.domain.sinks(cells), rows,
                                &start.sand.as<std::uint64_t>()(cells.top, cells.left));
    });
  });
  return session.ranks().maximum(bound.load());
}

Odometer solve_for_odometer(runtime::Session& session, const FoldedStart& start, RawView result) {
  if (!start.domain.has_sink()) return odometer_without_sink(session, start, result);
  constexpr Index kMostRounds = 24;
  const SignedSand sand = difference(session, result.extent(), start.sand, result);
  const FoldedStart excess{start.fold, start.domain, sand.view()};
  Odometer odometer(result.extent(), {session.ranks()});
  Aim aim;
  for (Index round = 0; round < kMostRounds; ++round, aim.tolerance /= 4) {
    const Odometer more = counts_to_reach(session, excess, aim);
    odometer.for_each_slice(session, "sandpile_refine", [&](Rect slice) {
      for (Index row = slice.top; row < slice.bottom; ++row) {
        std::uint64_t* counts = &odometer.view()(row, slice.left);
        std::transform(counts, counts + slice.width(), &more.view()(row, slice.left), counts, std::plus());
      }
    });
    if (topple_by(session, excess, more) == 0) return odometer;
  }
  throw std::logic_error("No whole topplings take the start to the result; this is a bug in Scree.");
}

}  // namespace scree::sandpile
