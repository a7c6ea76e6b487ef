// What a model gives the engine.
#pragma once

#include <string>

#include "scree/geometry/view.hpp"

namespace scree::engine {

// How a tile's halo ties it to its neighbours.
enum class Exchange {
  // The halo starts as a copy of the neighbours' cells. Its work is redundant, and is thrown away.
  ghost,
  // The halo starts as zeros. What ends up there is added to its owners' cells in the next round.
  overflow,
};

// One task's share: a tile inside its halo. A side on the grid's boundary has no halo.
struct TileStep {
  RawView cells;
  Rect owned;   // the tile, within `cells`
  Rect padded;  // `cells`, within the grid
  Index steps = 0;
  std::byte* workspace = nullptr;
};

struct TileReport {
  Rect unrest;            // within `cells`: bounds the owned cells that would change something in one more step
  Index last_change = 0;  // the last step, from 1, that changed the tile; 0 if none did
};

// Workers call a rule on different tiles at once.
class Rule {
 public:
  virtual ~Rule() = default;

  // Names the codelet and its performance model.
  virtual std::string name() const = 0;
  virtual Exchange exchange() const = 0;
  virtual Index workspace_bytes(Extent padded, Index cell_bytes) const = 0;

  // Bounds the cells that will change something in the first step.
  virtual Rect unrest(RawView cells) const = 0;
  virtual TileReport advance(const TileStep& step) = 0;
  // Overflow only: adds a neighbour's overflow to `step.cells` at `where`.
  virtual void absorb(RawView overflow, const TileStep& step, Rect where) = 0;
};

}  // namespace scree::engine
