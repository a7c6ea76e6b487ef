// The names of 0.2.0 that have since changed. Each is an alias, or forwards to its successor.
//
// Programs get them through any header that had them. Scree's own sources are compiled with
// SCREE_WITHOUT_OLD_NAMES, so none can use one. Members can't be declared apart from their class; those that
// remain are marked there.
#pragma once

#include <memory>

#include "scree/engine/kernel.hpp"
#include "scree/engine/plan.hpp"
#include "scree/geometry/rows.hpp"
#include "scree/runtime/ranks.hpp"

namespace scree {

inline std::vector<Index> deal_tiles(std::span<const double> expected, std::span<const double> done) {
  return partition_sequence(expected, done);
}

namespace runtime {

class Session;
class TaskListener;
using Witness = TaskListener;
using Parcel = MessageBuffer;

void for_each_band(Session& session, const std::string& name, Extent extent,
                   const std::function<void(Rect)>& body);
void for_each_band_of(Session& session, const std::string& name, Rect rows,
                      const std::function<void(Rect)>& body);
void for_each_row_in_stages(Session& session, const std::string& name, Extent extent,
                            std::span<const std::function<void(Index)>> stages);
void for_each_row_in_stages_of(Session& session, const std::string& name, Rect all,
                               std::span<const std::function<void(Index)>> stages);

}  // namespace runtime

namespace engine {

class Checkpointer;
class SceneObserver;
struct Hooks;
struct TileTaskId;
using Keeper = Checkpointer;
using Kept = std::shared_ptr<void>;
using Observer = ProgressCallback;
using Spectator = SceneObserver;
using Turn = TileTaskId;
using Watch = Hooks;

// TileResult, DeviceResult and DeviceLaunch, with the members' old names.
struct TileReport {
  bool restless = false;
  Index last_change = 0;
};
struct DeviceReport {
  Rect unrest;
  Index last_change = 0;
};
struct DeviceWork {
  Index result = 0;
  std::function<DeviceReport()> read_report;
};

// A Kernel and all its forms in one class.
class Rule {
 public:
  virtual ~Rule() = default;

  virtual std::string name() const = 0;
  virtual Exchange exchange() const = 0;
  virtual Index workspace_bytes(Extent padded, Index cell_bytes) const = 0;
  virtual Rect unrest(RawView cells) const = 0;
  virtual TileReport advance(const TileStep& step, RawView cells, std::byte* workspace) = 0;
  virtual bool divisible() const { return true; }
  virtual void reached(Index /*steps*/) {}

  virtual void absorb(const TileStep& /*step*/, RawView /*cells*/, Patch /*overflow*/) {}

  virtual bool streams() const { return false; }
  virtual TileReport advance_streaming(const TileStep& /*step*/, RawView /*body*/,
                                       std::span<const Patch> /*halo*/, std::byte* /*workspace*/) {
    return {};
  }

  virtual const device::Program* device_program() const { return nullptr; }
  virtual Index device_workspace_bytes(Extent /*padded*/, Index /*cell_bytes*/) const { return 0; }
  virtual DeviceWork enqueue(const TileStep& /*step*/, Index /*cell_bytes*/, device::Queue& /*queue*/) {
    return {};
  }

  virtual Index resident_bytes(Extent /*padded*/) const { return 0; }
  virtual std::optional<TileReport> advance_resident(const TileStep& /*step*/, std::byte* /*state*/,
                                                     RawView /*body*/, std::span<const Patch> /*halo*/,
                                                     std::span<const Patch> /*edges*/) {
    return std::nullopt;
  }
  virtual void write_back(const TileStep& /*step*/, std::byte* /*state*/, RawView /*body*/) {}
};

// A Simulation of one call. Here and below, every rank addresses the whole grid, which lies in bands of rows.
Outcome run(runtime::Session& session, RawView grid, Rule& rule, const Plan& plan,
            const Observer& observer = {}, const PauseTest& wants_pause = {});
Outcome run_loops(runtime::Session& session, RawView grid, Rule& rule, const Plan& plan, const Loop& loop,
                  const Observer& observer = {}, const PauseTest& wants_pause = {});
double overhead_bytes(const Rule& rule, Extent grid, Index cell_bytes, const Plan& plan,
                      const runtime::Session& session);

// Now members of DistributedView.
void stream_to_first(const runtime::Ranks& ranks, RawView grid, const std::function<void(const Rows&)>& read,
                     std::optional<Bands> bands = {});
void fetch(const runtime::Ranks& ranks, RawView from, RawView to,
           const std::function<Rect(Index rank)>& wanted);
void fetch_margin(const runtime::Ranks& ranks, RawView grid, Index rows);
inline void fetch_all(const runtime::Ranks& ranks, RawView grid) { fetch_margin(ranks, grid, grid.height()); }
inline Rect rows_near(const Bands& bands, Index rank, Index rows) {
  return bands.blocks().around(rank, rows);
}
template <class Cell>
RawView for_fetching(View<const Cell> grid) {
  return View(const_cast<Cell*>(grid.row(0)), grid.extent(), grid.pitch());
}

}  // namespace engine

namespace avalanche {

struct Experiment;
struct Options;
struct Result;
Result drive(runtime::Session& session, const Experiment& experiment);
Result drive(runtime::Session& session, const Experiment& experiment, const Options& options);

}  // namespace avalanche

namespace percolation {

struct Model;
struct Thresholds;
using Dice = Thresholds;
Dice dice_of(const Model& model);
inline constexpr Index kEpochRows = 128;

}  // namespace percolation

namespace sandpile {
using scree::copy_flipped;
}

namespace wave {
inline constexpr Index kBandRows = 12;
}

}  // namespace scree
