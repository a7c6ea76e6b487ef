// What a model gives the engine: a Kernel, and any of five further forms of it.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "scree/device/queue.hpp"
#include "scree/geometry/view.hpp"

namespace scree::engine {

// One task's share. It has no halo beyond a fixed boundary, nor beyond a mirror unless the kernel is
// symmetric.
struct TileStep {
  Rect padded;  // the tile and its halo, within the grid or past its end
  Rect owned;   // the tile, within `padded`
  Index steps = 0;
  Index steps_before = 0;  // since the simulation began
  // The padded tile's read-only cells, if the kernel has such, where the task runs.
  RawView read_only = {};
  device::View read_only_on_device = {};
  std::byte* workspace = nullptr;  // for a resident form
};

struct TileResult {
  bool active = false;    // one more step would change the tile
  Index last_change = 0;  // the last step, from 1, that changed the tile; 0 if none did
};

// Cells, and where they lie within a padded tile.
template <class Cells>
struct PatchOf {
  Rect where;
  Cells cells;
};
using Patch = PatchOf<RawView>;

// How a tile's halo ties it to its neighbours.
enum class Exchange {
  // The halo starts as a copy of the neighbours' cells. Its work is redundant, and is thrown away.
  ghost,
  // The halo starts as zeros. What ends up there is added to its owners' cells in the next round.
  overflow,
};

// For halos that are overflow zones. The other three forms need ghosts.
class OverflowForm {
 public:
  virtual ~OverflowForm() = default;
  // Adds a neighbour's overflow to the padded tile.
  virtual void absorb(const TileStep& step, RawView cells, Patch overflow) = 0;
};

// For a kernel that passes through a tile only once, and so has no use for a padded copy of it.
class StreamingForm {
 public:
  virtual ~StreamingForm() = default;
  virtual TileResult advance_streaming(const TileStep& step, RawView body, std::span<const Patch> halo,
                                       std::byte* workspace) = 0;
};

// For a kernel with a layout of its own. Tiles stay in it, and only halos and edges are converted.
class ResidentForm {
 public:
  virtual ~ResidentForm() = default;
  // The length of a tile's `state`, which is zeros at first. 0 if such a tile has none.
  virtual Index resident_bytes(Extent padded) const = 0;
  // Takes in the halo, advances, and fills the edges; `body` may be left stale. Or declines, with `body` up
  // to date, and `Kernel::advance` is called instead.
  virtual std::optional<TileResult> advance_resident(const TileStep& step, std::byte* state, RawView body,
                                                     std::span<const Patch> halo,
                                                     std::span<const Patch> edges) = 0;
  // Brings `body` up to date. The simulation may go on from `state`.
  virtual void write_back(const TileStep& step, std::byte* state, RawView body) = 0;
  // Whether any tile may need that, between two epochs.
  virtual bool has_stale_bodies() const { return true; }
};

struct DeviceResult {
  Rect active;  // the tile's active region, within the padded tile
  Index last_change = 0;
};

struct DeviceLaunch {
  Index result = 0;                           // where in the workspace the advanced padded tile will start
  std::function<DeviceResult()> read_result;  // called once the device is done
};

// For OpenCL and CUDA.
class DeviceForm {
 public:
  virtual ~DeviceForm() = default;
  virtual const device::Program& program() const = 0;
  virtual Index device_workspace_bytes(Extent padded, Index cell_bytes) const = 0;
  // The padded tile lies at the front of the queue's workspace, as dense rows.
  virtual DeviceLaunch enqueue(const TileStep& step, Index cell_bytes, device::Queue& queue) = 0;
};

enum class Image { across, down, transposed };  // flipped left to right, or top to bottom

// Lets a symmetric kernel's device form run beside mirrors and a diagonal. Its workspace must have room for a
// second padded tile straight after the first.
class ImageForm {
 public:
  virtual ~ImageForm() = default;

  // Both views are of the workspace.
  virtual void enqueue_image(const device::View& from, const device::View& to, Image image,
                             device::Queue& queue) = 0;
};

class DistributedView;

// A second grid of the same size, which the kernel only reads. Each tile gets its cells and its halo's once,
// in a handle that is never written, so they stay with its rank and on its device. It takes a task graph with
// ghosts, and a kernel that is not symmetric.
struct ReadOnlyCells {
  const DistributedView* grid = nullptr;
  std::vector<std::byte> usual_cell = {};  // stands for all of them in a rehearsal
};

// What else a kernel can do. The engine uses a form where it fits, and `Kernel::advance` elsewhere.
struct Forms {
  OverflowForm* overflow = nullptr;
  StreamingForm* streaming = nullptr;
  ResidentForm* resident = nullptr;
  DeviceForm* device = nullptr;
  // A team of cores may cut a tile into slices, and advance each as a tile of its own.
  bool divisible = true;
  // A mirror image or a transpose of the cells evolves as they do, so a halo can hold one. The engine fills
  // it, except for a mirror in a resident state. Other kernels must apply a mirror themselves, at every step.
  bool symmetric = false;
  ImageForm* images = nullptr;
  const ReadOnlyCells* read_only = nullptr;

  Exchange exchange() const { return overflow != nullptr ? Exchange::overflow : Exchange::ghost; }
};

// Workers call a kernel on different tiles at once.
class Kernel {
 public:
  virtual ~Kernel() = default;

  // Names the codelet and its performance model.
  virtual std::string name() const = 0;
  virtual Index workspace_bytes(Extent padded, Index cell_bytes) const = 0;
  // Bounds the cells that will change something in the next step.
  virtual Rect active_region(RawView cells) const = 0;
  // Advances the padded tile in place.
  virtual TileResult advance(const TileStep& step, RawView cells, std::byte* workspace) = 0;

  virtual Forms forms() { return {}; }
  // A cell may be a word that holds several.
  virtual Index sites_in_cell() const { return 1; }
  // Every tile of this rank has come this many steps. Calls are in order and one at a time, and until one
  // returns, no task starts beyond the plan's `rounds_at_once` from the last call.
  virtual void reached(Index /*steps*/) {}
};

}  // namespace scree::engine
