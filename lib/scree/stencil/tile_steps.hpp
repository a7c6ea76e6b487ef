// What a task does to its tile, in the field's own axes, on any kind of worker.
#pragma once

#include <functional>
#include <optional>

#include "scree/stencil/form.hpp"
#include "scree/stencil/residuals.hpp"

namespace scree::stencil::detail {

// Writes the cell that a source adds in a step.
using AmountOf = std::function<void(Index source, Index step, std::byte* cell)>;

// A source or a probe, within a padded tile.
struct Point {
  Triple place;
  Index number;
};

struct TileSteps {
  Triple field = {};  // its size
  Box padded = {};    // within the field, or past its periodic sides
  Box owned = {};     // within `padded`
  Index steps = 0;
  Index first_step = 0;  // as the rule sees it
  std::uint64_t seed = 0;
  Index known_change = 0;      // steps up to this one count as changes, and need not be compared
  bool has_reduction = false;  // the run
  bool reduces = false;        // this task, in its last step

  std::span<const Triple> sources = {};  // all that the field has
  const AmountOf* amount_of = nullptr;
  std::span<const Triple> probes = {};
  std::byte* samples = nullptr;  // a cell for each probe, step after step

  // Without the copies that a short periodic axis is repeated to.
  Box counted() const { return owned.clipped(Box::of(field).relative_to(padded)); }
  // These are in reading order. A source also acts on its periodic images in the halo.
  std::vector<Point> sources_within(const Form& form) const;
  std::vector<Point> probes_within() const;
  std::byte* sample(const Form& form, Index probe, Index steps_before) const {
    return samples + (steps_before * std::ssize(probes) + probe) * form.cell.bytes;
  }
};

struct StepsDone {
  Index last_change = 0;  // the last step, from 1, that changed the owned cells
  Residuals residuals = {};
};

// Member by member. Integers wrap round, and a bool is true if either is.
void add_cell(const CellForm& form, const std::byte* amount, std::byte* cell);

}  // namespace scree::stencil::detail
