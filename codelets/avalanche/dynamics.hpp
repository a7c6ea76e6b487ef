// What a model does to one pile. Each worker has its own, which serves many piles, one at a time.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "codelets/avalanche/draws.hpp"
#include "codelets/avalanche/toppler.hpp"
#include "scree/geometry/lattice.hpp"

namespace scree::avalanche {

using HeightCounts = std::array<Index, kMostNeighbours>;

// Grains from this number on are dropped before the ones that count.
inline constexpr Index kFirstWarmUpGrain = Index{1} << 62;

// A pile is so many bytes on an 8-byte boundary, or a cache line if they are whole lines. All that is random
// depends on the stream and the grain's number alone.
class Dynamics {
 public:
  virtual ~Dynamics() = default;

  // Makes a pile of zeros a draw from the stationary state, or else an empty one. Returns the topplings of a
  // grain that it drops for that, if it does.
  virtual Index start(Stream stream, std::byte* pile) = 0;
  virtual Avalanche drop(std::byte* pile, Site site, Stream stream, Index grain) = 0;
  // Call this right after `drop`, with zeros. It sets each cell's topplings, up to the most that fit.
  virtual void record(std::byte* pile, Site site, View<std::uint16_t> odometer) = 0;

  // Of the live cells.
  virtual HeightCounts count_heights(const std::byte* pile) const = 0;
  virtual int height(const std::byte* pile, Site site) const = 0;

  // Called now and then within a start or an avalanche that may take seconds. If it throws, this and the pile
  // are of no more use.
  std::function<void()> check_in = [] {};
};

struct Footprint {
  Index pile_bytes = 0;
  Index worker_bytes = 0;
  Index census_interval = 1;  // the drops after which counting the heights adds little to each
};

// The sandpile on the open square grid, bit-sliced in blocks.
Footprint square_footprint(Extent cells);
std::unique_ptr<Dynamics> square_dynamics(Extent cells);

// The sandpile or Manna's model, a cell at a time. With their ring, there may be this many cells.
inline constexpr Index kMostGraphCells = INT32_MAX;
Index cells_with_ring(const LatticeGraph& graph);
Footprint graph_footprint(const LatticeGraph& graph);
std::unique_ptr<Dynamics> graph_dynamics(const LatticeGraph& graph, std::span<const Site> sinks,
                                         bool is_manna);

// The Oslo model, bit-sliced.
Footprint oslo_footprint(Index sites);
std::unique_ptr<Dynamics> oslo_dynamics(Index sites);

}  // namespace scree::avalanche
