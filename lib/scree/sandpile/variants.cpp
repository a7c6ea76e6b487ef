#include "scree/sandpile/variants.hpp"

#include <fmt/ranges.h>

#include <array>

#include "scree/geometry/error.hpp"

namespace scree::sandpile {
namespace {

using LoopKind = engine::Loop::Kind;

enum class Cut { none, rows, tiles };

struct Variant {
  std::string_view name;
  std::optional<Order> only_for;
  LoopKind loop;
  Cut cut;
  bool lazy;
};

constexpr std::array kVariants{
    Variant{"seq", {}, LoopKind::serial, Cut::none, false},
    Variant{"tiled", {}, LoopKind::serial, Cut::tiles, false},
    Variant{"omp", Order::synchronous, LoopKind::parallel_for, Cut::rows, false},
    Variant{"omp", Order::asynchronous, LoopKind::parallel_for, Cut::tiles, false},
    Variant{"omp_tiled", Order::synchronous, LoopKind::parallel_for, Cut::tiles, false},
    Variant{"omp_taskloop", Order::synchronous, LoopKind::taskloop, Cut::tiles, false},
    Variant{"lazy", {}, LoopKind::serial, Cut::tiles, true},
    Variant{"omp_lazy", {}, LoopKind::parallel_for, Cut::tiles, true}};

constexpr Extent kUsualLoopTile{512, 128};
// A lone tile's sweeps are cut only to see whether it is stable, and to show progress.
constexpr Index kLoneTileSweeps = 256;

const Variant& variant_of(const Settings& settings) {
  for (const Variant& variant : kVariants) {
    if (variant.name == settings.variant && variant.only_for.value_or(settings.order) == settings.order)
      return variant;
  }
  throw InputError(fmt::format("There is no variant '{}'; choose from {}.", settings.variant,
                               fmt::join(variant_names(settings.order), ", ")));
}

}  // namespace

std::vector<std::string> variant_names(Order order) {
  std::vector<std::string> names{"starpu"};
  for (const Variant& variant : kVariants) {
    if (variant.only_for.value_or(order) == order) names.emplace_back(variant.name);
  }
  return names;
}

Plan plan_of_variant(const Settings& settings, Extent cells) {
  const Variant& variant = variant_of(settings);
  const bool overflows = settings.order == Order::asynchronous;
  const bool row_by_row = needs_overflow_zone(settings.kernel, settings.order);
  const Index reach = row_by_row ? 1 : reach_of_sweep(settings.order);
  // The zones of two tiles of one colour must not meet in the tile between them.
  const Index zones_in_tile = overflows ? 2 : 1;
  Extent tile{std::max(zones_in_tile * reach, settings.tile_width.value_or(kUsualLoopTile.width)),
              std::max(zones_in_tile * reach, settings.tile_height.value_or(kUsualLoopTile.height))};
  if (variant.cut != Cut::tiles) tile.width = cells.width;
  if (variant.cut == Cut::none) tile.height = cells.height;

  const Tiling tiling(cells, tile);
  Plan plan{
      {.tile = tiling.tile(), .step_limit = settings.iteration_limit, .lazy = variant.lazy && settings.lazy},
      settings.order,
      settings.kernel};
  plan.loop = {variant.loop, settings.threads};
  if (tiling.size() == 1) {
    plan.depth = std::min(settings.depth.value_or(kLoneTileSweeps), kLoneTileSweeps);
    return plan;
  }
  plan.overflow_zones = overflows;
  // About as deep as the task graph goes, so that it is the schedules that are compared.
  const Index side = tiling.deepest_halo();
  const Index usual = std::clamp<Index>(side / (row_by_row ? 16 : 4 * reach), 1, 32);
  plan.depth = std::min(settings.depth.value_or(usual), side / (zones_in_tile * reach));
  plan.halo = row_by_row ? 1 : reach * plan.depth;
  return plan;
}

}  // namespace scree::sandpile
