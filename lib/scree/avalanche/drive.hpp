// The options and the result of an experiment.
#pragma once

#include "scree/avalanche/experiment.hpp"
#include "scree/avalanche/statistics.hpp"
#include "scree/engine/hooks.hpp"
#include "scree/runtime/session.hpp"

namespace scree::avalanche {

struct Options {
  // Gets every drop, in order, on the first rank. Set it on all ranks or on none.
  std::function<void(std::span<const Drop>)> log = {};
  // Gets the number of drops made, a few times a second.
  std::function<void(Index)> observer = {};
  engine::Hooks watch = {};
};

// The same on every rank.
struct Result {
  Statistics statistics;
  Histograms histograms{};
  Drop largest;
  Grid<std::uint16_t> largest_odometer;  // a count that doesn't fit is 65535
  Index resumed_topplings = 0;           // of the total, those that a checkpoint brought
  // Left out of all the above: the drops that made the piles stationary, in all and on the chain with the
  // most.
  Index warm_up_drops = 0;
  Index longest_warm_up = 0;
  Index warm_up_topplings = 0;  // made in this process
};

}  // namespace scree::avalanche
