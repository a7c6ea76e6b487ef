#include "scree/sandpile/head_start/proof.hpp"

#include <algorithm>
#include <atomic>
#include <utility>
#include <vector>

#include "codelets/sandpile/burn.hpp"
#include "scree/engine/engine.hpp"
#include "scree/engine/spread.hpp"
#include "scree/runtime/bands.hpp"

namespace scree::sandpile {
namespace {

// Fire crosses to the next tile through an overflow zone one cell deep.
class BurningRule : public engine::Rule {
 public:
  std::string name() const override { return "sandpile_burn"; }
  engine::Exchange exchange() const override { return engine::Exchange::overflow; }
  Index workspace_bytes(Extent padded, Index /*cell_bytes*/) const override {
    return burn_workspace_bytes(padded);
  }
  Rect unrest(RawView cells) const override { return find_alight(cells.as<std::int8_t>()); }

  engine::TileReport advance(const engine::TileStep& /*step*/, RawView cells, std::byte* workspace) override {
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

// In a row of ones, sets a 0 for each cell that does not count as burnt from the outset, as the sink does.
using MarkIdle = std::function<void(Index row, std::int8_t* idle)>;

void lay_fuel(RawView heights, const MarkIdle& mark_idle, View<std::int8_t> fuel, Rect band) {
  const Index width = fuel.width();
  const auto idle_cells = [&](Index row) {
    std::vector<std::int8_t> idle(width + 2, 1);
    if (row >= 0 && row < fuel.height()) mark_idle(row, &idle[1]);
    return idle;
  };
  convert_heights(heights.window(band), fuel.window(band));
  auto above = idle_cells(band.top - 1);
  auto here = idle_cells(band.top);
  for (Index row = band.top; row < band.bottom; ++row) {
    auto below = idle_cells(row + 1);
    const std::int8_t* north = &above[1];
    const std::int8_t* own = &here[1];
    const std::int8_t* south = &below[1];
    std::int8_t* cells = fuel.row(row);
    for (Index i = 0; i < width; ++i)
      cells[i] += own[i] * kBurnt + north[i] + south[i] + own[i - 1] + own[i + 1];
    above = std::exchange(here, std::move(below));
  }
}

bool burns(runtime::Session& session, RawView heights, const MarkIdle& mark_idle) {
  const Grid<std::int8_t> fuel(heights.extent());
  runtime::for_each_band(session, "sandpile_fuel", heights.extent(),
                         [&](Rect band) { lay_fuel(heights, mark_idle, fuel.view(), band); });

  // The fire comes back to a tile many times, and each visit copies it.
  constexpr Index kTile = 256;
  BurningRule rule;
  engine::run(session, fuel.view(), rule, {.tile = {kTile, kTile}, .step_limit = {}});

  std::atomic<bool> all_burnt = true;
  runtime::for_each_band(session, "sandpile_ashes", heights.extent(), [&](Rect band) {
    std::int8_t signs = -1;
    for (const std::int8_t cell : std::span(fuel.view().row(band.top), band.extent().cells())) signs &= cell;
    if (signs >= 0) all_burnt = false;
  });
  return session.ranks().all(all_burnt);
}

}  // namespace

bool proves_least(runtime::Session& session, RawView heights, View<const std::uint64_t> odometer) {
  engine::fetch_margin(session.ranks(), engine::for_fetching(odometer), 1);
  return burns(session, heights, [&](Index row, std::int8_t* idle) {
    std::transform(odometer.row(row), odometer.row(row) + odometer.width(), idle,
                   [](auto count) { return count == 0; });
  });
}

bool burns_whole(runtime::Session& session, RawView heights, const Domain& domain) {
  const Sinks sinks = domain.sinks(heights.bounds());
  return burns(session, heights, [&](Index row, std::int8_t* idle) {
    sinks.for_each_live_run(row, [&](Index left, Index right) { std::fill(idle + left, idle + right, 0); });
  });
}

}  // namespace scree::sandpile
