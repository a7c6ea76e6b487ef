#include "scree/sandpile/head_start/proof.hpp"

#include <algorithm>
#include <atomic>
#include <utility>
#include <vector>

#include "codelets/sandpile/burn.hpp"
#include "scree/engine/simulation.hpp"

namespace scree::sandpile {
namespace {

// Fire crosses to the next tile through an overflow zone one cell deep.
class BurningKernel : public engine::Kernel, engine::OverflowForm {
 public:
  std::string name() const override { return "sandpile_burn"; }
  engine::Forms forms() override { return {.overflow = this}; }
  Index workspace_bytes(Extent padded, Index /*cell_bytes*/) const override {
    return burn_workspace_bytes(padded);
  }
  Rect active_region(RawView cells) const override { return find_alight(cells.as<std::int8_t>()); }

  engine::TileResult advance(const engine::TileStep& /*step*/, RawView cells, std::byte* workspace) override {
    burn_tile(cells.as<std::int8_t>(), workspace);
    return {};
  }

  void absorb(const engine::TileStep& /*step*/, RawView cells, engine::Patch overflow) override {
    const auto from = overflow.cells.as<std::int8_t>();
    const auto to = cells.window(overflow.where).as<std::int8_t>();
    for (Index row = 0; row < from.height(); ++row) {
      for (Index column = 0; column < from.width(); ++column) to(row, column) += from(row, column);
    }
  }
};

// For part of a row, which starts as ones: sets a 0 for each cell that has to burn. The others count as burnt
// from the outset, as the sink does.
using MarkIdle = std::function<void(Rect cells, std::int8_t* idle)>;

void lay_fuel(RawView heights, const MarkIdle& mark_idle, View<std::int8_t> fuel, Rect slice) {
  const Index width = slice.width();
  const auto idle_cells = [&](Index row) {
    std::vector<std::int8_t> idle(width + 2, 1);
    const Rect wanted{slice.left - 1, row, slice.right + 1, row + 1};
    if (const Rect cells = wanted.clipped(fuel.bounds()); !cells.empty())
      mark_idle(cells, &idle[cells.left - wanted.left]);
    return idle;
  };
  convert_heights(heights.window(slice), fuel.window(slice));
  auto above = idle_cells(slice.top - 1);
  auto here = idle_cells(slice.top);
  for (Index row = slice.top; row < slice.bottom; ++row) {
    auto below = idle_cells(row + 1);
    const std::int8_t* north = &above[1];
    const std::int8_t* own = &here[1];
    const std::int8_t* south = &below[1];
    std::int8_t* cells = &fuel(row, slice.left);
    for (Index i = 0; i < width; ++i)
      cells[i] += own[i] * kBurnt + north[i] + south[i] + own[i - 1] + own[i + 1];
    above = std::exchange(here, std::move(below));
  }
}

bool burns(runtime::Session& session, RawView heights, const MarkIdle& mark_idle) {
  const engine::DistributedGridOf<std::int8_t> fuel(heights.extent(), {session.ranks()});
  fuel.for_each_slice(session, "sandpile_fuel",
                      [&](Rect slice) { lay_fuel(heights, mark_idle, fuel.view(), slice); });

  // The fire comes back to a tile many times, and each visit copies it.
  constexpr Index kTile = 256;
  BurningKernel kernel;
  engine::Simulation fire(session, fuel, kernel, {.tile = {kTile, kTile}});
  fire.advance(INT64_MAX);
  fire.synchronise();

  std::atomic<bool> all_burnt = true;
  fuel.for_each_slice(session, "sandpile_ashes", [&](Rect slice) {
    std::int8_t signs = -1;
    for (Index row = slice.top; row < slice.bottom; ++row) {
      for (const std::int8_t cell : std::span(&fuel.view()(row, slice.left), slice.width())) signs &= cell;
    }
    if (signs >= 0) all_burnt = false;
  });
  return session.ranks().all(all_burnt);
}

}  // namespace

bool proves_least(runtime::Session& session, RawView heights, View<const std::uint64_t> odometer) {
  engine::DistributedView(odometer, session.ranks()).fill_ghosts(1);
  return burns(session, heights, [&](Rect cells, std::int8_t* idle) {
    const std::uint64_t* counts = &odometer(cells.top, cells.left);
    std::transform(counts, counts + cells.width(), idle, [](auto count) { return count == 0; });
  });
}

bool burns_whole(runtime::Session& session, RawView heights, const Domain& domain) {
  return burns(session, heights, [&](Rect cells, std::int8_t* idle) {
    domain.sinks(cells).for_each_live_run(
        0, [&](Index left, Index right) { std::fill(idle + left, idle + right, 0); });
  });
}

}  // namespace scree::sandpile
