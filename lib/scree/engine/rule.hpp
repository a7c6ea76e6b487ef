// What a model gives the engine.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "scree/device/queue.hpp"
#include "scree/geometry/view.hpp"

namespace scree::engine {

// How a tile's halo ties it to its neighbours.
enum class Exchange {
  // The halo starts as a copy of the neighbours' cells. Its work is redundant, and is thrown away.
  ghost,
  // The halo starts as zeros. What ends up there is added to its owners' cells in the next round.
  overflow,
};

// One task's share. A side on the grid's boundary has no halo, unless that axis is periodic.
struct TileStep {
  Rect padded;  // the tile and its halo, within the grid or past a periodic end
  Rect owned;   // the tile, within `padded`
  Index steps = 0;
  Index steps_before = 0;  // in earlier rounds of this run
};

struct TileReport {
  bool restless = false;  // one more step would change the tile
  Index last_change = 0;  // the last step, from 1, that changed the tile; 0 if none did
};

// Cells, and where they lie within a padded tile.
template <class Cells>
struct PatchOf {
  Rect where;
  Cells cells;
};
using Patch = PatchOf<RawView>;

struct DeviceReport {
  Rect unrest;  // of the tile, within the padded tile
  Index last_change = 0;
};

struct DeviceWork {
  Index result = 0;                           // where in the workspace the advanced padded tile will start
  std::function<DeviceReport()> read_report;  // called once the device is done
};

// Workers call a rule on different tiles at once.
class Rule {
 public:
  virtual ~Rule() = default;

  // Names the codelet and its performance model.
  virtual std::string name() const = 0;
  virtual Exchange exchange() const = 0;
  virtual Index workspace_bytes(Extent padded, Index cell_bytes) const = 0;

  // Bounds the cells that will change something in the next step.
  virtual Rect unrest(RawView cells) const = 0;
  // Advances the padded tile in place.
  virtual TileReport advance(const TileStep& step, RawView cells, std::byte* workspace) = 0;
  // Overflow only: adds a neighbour's overflow to the padded tile.
  virtual void absorb(const TileStep& /*step*/, RawView /*cells*/, Patch /*overflow*/) {}

  // Optional, for ghosts: a rule whose kernel passes through a tile only once can do without the padded copy.
  // It then gets the tile and its halo where they lie; `advance` is left for a tile with no halo, and for
  // teams.
  virtual bool streams() const { return false; }
  virtual TileReport advance_streaming(const TileStep& /*step*/, RawView /*body*/,
                                       std::span<const Patch> /*halo*/, std::byte* /*workspace*/) {
    return {};
  }

  // Optional, for ghosts: the same steps on an accelerator. The padded tile lies at the front of the queue's
  // workspace, as dense rows.
  virtual const device::Program* device_program() const { return nullptr; }
  virtual Index device_workspace_bytes(Extent /*padded*/, Index /*cell_bytes*/) const { return 0; }
  virtual DeviceWork enqueue(const TileStep& /*step*/, Index /*cell_bytes*/, device::Queue& /*queue*/) {
    return {};
  }

  // For ghosts: whether a team of cores may cut a tile into parts, and advance each as a tile of its own.
  virtual bool divisible() const { return true; }

  // Optional: every tile of this rank has come this many steps. Calls are in order and one at a time, and
  // until one returns, no task starts more than a round past it.
  virtual void reached(Index /*steps*/) {}

  // Optional, for ghosts: a rule whose kernel has a layout of its own can keep each tile in it between tasks,
  // so that only halos and edges are converted. `state` is this long, and zero at first.
  virtual Index resident_bytes(Extent /*padded*/) const { return 0; }
  // Takes in the halo, advances, and fills the edges; `body` may be left stale. Or declines, with `body` up
  // to date, and `advance` is called instead.
  virtual std::optional<TileReport> advance_resident(const TileStep& /*step*/, std::byte* /*state*/,
                                                     RawView /*body*/, std::span<const Patch> /*halo*/,
                                                     std::span<const Patch> /*edges*/) {
    return std::nullopt;
  }
  // Brings `body` up to date.
  virtual void write_back(const TileStep& /*step*/, std::byte* /*state*/, RawView /*body*/) {}
};

}  // namespace scree::engine
