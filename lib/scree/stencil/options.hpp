// How long a rule runs, within what sides, and what acts on it or watches it meanwhile.
#pragma once

#include "scree/engine/checkpointer.hpp"
#include "scree/stencil/boundary.hpp"
#include "scree/stencil/points.hpp"
#include "scree/stencil/reduction.hpp"

namespace scree::stencil {

template <class Cell>
struct Options {
  std::optional<Index> steps = {};  // in all; else until nothing changes, or the tolerance is met
  // A short way to give the usual boundaries.
  Periodic periodic = {};
  Cell outside = {};  // every cell beyond an edge that is not periodic
  // These two change only the time. They are brought within what the radius and the grid allow.
  std::optional<Extent> tile = {};
  std::optional<Index> depth = {};         // steps a task
  engine::Checkpointer* keeper = nullptr;  // for checkpoints
  // One for each side, in place of `periodic` and `outside`.
  std::optional<Boundaries<Cell>> boundaries = {};
  std::uint64_t seed = 0;  // of `at.random`
  std::vector<Source<Cell>> sources = {};
  // These get results, and must outlive the run.
  Probes<Cell>* probes = nullptr;
  Reduction* reduction = nullptr;
};

// The same for a Field3D.
template <class Cell>
struct Options3D {
  std::optional<Index> steps = {};
  Cell outside = {};
  std::optional<Extent3D> tile = {};
  std::optional<Index> depth = {};
  engine::Checkpointer* keeper = nullptr;
  std::optional<Boundaries3D<Cell>> boundaries = {};  // in place of `outside`
  std::uint64_t seed = 0;
  std::vector<Source<Cell>> sources = {};
  Probes<Cell>* probes = nullptr;
  Reduction* reduction = nullptr;
};

}  // namespace scree::stencil
