// Chooses tiles, depth and halo where the user has not.
#pragma once

#include "scree/engine/plan.hpp"
#include "scree/runtime/session.hpp"
#include "scree/sandpile/domain.hpp"
#include "scree/sandpile/settings.hpp"

namespace scree::sandpile {

struct Plan : engine::Plan {
  Order order = Order::asynchronous;
  Kernel kernel = Kernel::bits;           // the one asked for, unless the tiles are too thin for its halo
  bool overflow_zones = false;            // in place of ghosts
  std::optional<engine::Loop> loop = {};  // in place of the task graph
  Relays relays = {};
};

// Throws InputError for a tile, depth or limit out of range, or a kernel or variant that the domain can't
// have.
void check_settings(const Settings& settings, const Domain& domain = {});

// Checks them too. Periodic sides, mirrors, relays and a diagonal need a kernel
// with ghosts.
Plan choose_plan(const Settings& settings, Extent cells, Index cell_bytes, const Census& census,
                 const runtime::Session& session, const BoundaryKinds& boundaries = {},
                 bool allows_diagonal = false, Relays relays = {});

}  // namespace scree::sandpile
