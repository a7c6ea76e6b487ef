// What this machine offers, for choosing defaults and refusing what won't fit.
#pragma once

#include <optional>
#include <string_view>

#include "scree/geometry/rect.hpp"

namespace scree::runtime {

struct Machine {
  Index cores = 1;  // that this process may use, by its affinity and its container's quota
  Index l1_bytes = Index{32} << 10;
  Index l2_bytes = Index{512} << 10;
  bool has_fast_l3 = false;  // a core streams from it nearly as fast as from its L2, as AMD's do
};

Machine probe_machine();

// This core's cycles a second, from timing a chain of dependent instructions for about a millisecond.
double measure_clock_rate();

// Throws InputError, naming `what` and both amounts, unless `bytes` more can be had. Where several processes
// share them, only its own part counts against this one's limits.
void require_memory(double bytes, std::string_view what, std::optional<double> in_this_process = {});

}  // namespace scree::runtime
