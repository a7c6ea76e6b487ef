#include "scree/sandpile/head_start/proof.hpp"

#include <algorithm>
#include <atomic>

#include "codelets/sandpile/burn.hpp"
#include "scree/engine/simulation.hpp"
#include "scree/sandpile/head_start/neighbours.hpp"
#include "scree/sandpile/lattice/proof.hpp"

namespace scree::sandpile {
namespace {

// Fire crosses to the next tile through an overflow zone one cell deep.
class BurningKernel : public engine::Kernel, engine::OverflowForm {
 public:
  explicit BurningKernel(const Fold& fold) : fold_(fold) {}

  std::string name() const override { return "sandpile_burn"; }
  engine::Forms forms() override { return {.overflow = this}; }
  Index workspace_bytes(Extent padded, Index /*cell_bytes*/) const override {
    return burn_workspace_bytes(padded);
  }
  Rect active_region(RawView cells) const override { return find_alight(cells.as<std::int8_t>()); }

  engine::TileResult advance(const engine::TileStep& step, RawView cells, std::byte* workspace) override {
    burn_tile(cells.as<std::int8_t>(), fold_.axis_row() - step.padded.top,
              fold_.axis_column() - step.padded.left, workspace);
    return {};
  }

  void absorb(const engine::TileStep& /*step*/, RawView cells, engine::Patch overflow) override {
    const auto from = overflow.cells.as<std::int8_t>();
    const auto to = cells.window(overflow.where).as<std::int8_t>();
    for (Index row = 0; row < from.height(); ++row) {
      for (Index column = 0; column < from.width(); ++column) to(row, column) += from(row, column);
    }
  }

 private:
  const Fold fold_;
};

// For part of a row: sets a 0 for each cell that has to burn. The others get a 1, and count as burnt from the
// outset, as the sink does.
using MarkIdle = std::function<void(Rect cells, std::int8_t* idle)>;

// Cells below the diagonal stay at 0, and never get heat enough to burn.
void lay_fuel(const Fold& fold, RawView heights, const MarkIdle& mark_idle, View<std::int8_t> fuel,
              Rect slice) {
  for_each_row_with_neighbours<std::int8_t>(fold, slice, 1, mark_idle, [&](Rect cells, auto idle) {
    const auto [north, own, south] = idle;
    convert_heights(heights.window(cells), fuel.window(cells));
    std::int8_t* heat = &fuel(cells.top, cells.left);
    for (Index i = 0, end = cells.width(); i < end; ++i)
      heat[i] += own[i] * kBurnt + north[i] + south[i] + own[i - 1] + own[i + 1];
    // On the diagonal each neighbour stands for two, so half as many need burn.
    if (fold.diagonal && cells.left == cells.top && own[0] == 0)
      heat[0] = static_cast<std::int8_t>(2 + heat[0] / 2);
  });
}

bool burns(runtime::Session& session, const Fold& fold, RawView heights, const MarkIdle& mark_idle) {
  const engine::DistributedGridOf<std::int8_t> fuel(heights.extent(), {session.ranks()});
  fuel.for_each_slice(session, "sandpile_fuel",
                      [&](Rect slice) { lay_fuel(fold, heights, mark_idle, fuel.view(), slice); });

  // The fire comes back to a tile many times, and each visit copies it.
  constexpr Index kTile = 256;
  BurningKernel kernel(fold);
  engine::Simulation fire(session, fuel, kernel, {.tile = {kTile, kTile}});
  fire.advance(INT64_MAX);
  fire.synchronise();

  std::atomic<bool> all_burnt = true;
  fuel.for_each_slice(session, "sandpile_ashes", [&](Rect slice) {
    std::int8_t signs = -1;
    for (Index row = slice.top; row < slice.bottom; ++row) {
      const Rect cells = fold.row_of(slice, row);
      for (const std::int8_t cell : std::span(fuel.view().row(row) + cells.left, cells.width()))
        signs &= cell;
    }
    if (signs >= 0) all_burnt = false;
  });
  return session.ranks().all(all_burnt);
}

}  // namespace

bool proves_least(runtime::Session& session, const Fold& fold, RawView heights,
                  View<const std::uint64_t> odometer, const Domain& domain) {
  if (!domain.is_open_square()) return lattice::burns(session, domain, heights, odometer);
  engine::DistributedView(odometer, session.ranks()).fill_ghosts(1);
  return burns(session, fold, heights, [&](Rect cells, std::int8_t* idle) {
    mark_zeros(&odometer(cells.top, cells.left), {idle, idle + cells.width()});
  });
}

bool burns_whole(runtime::Session& session, const Fold& fold, RawView heights, const Domain& domain) {
  if (!domain.is_open_square()) return lattice::burns(session, domain, heights);
  return burns(session, fold, heights, [&](Rect cells, std::int8_t* idle) {
    std::fill_n(idle, cells.width(), 0);
    domain.sinks(cells).for_each_sink_run(
        0, [&](Index left, Index right) { std::fill(idle + left, idle + right, 1); });
  });
}

}  // namespace scree::sandpile
