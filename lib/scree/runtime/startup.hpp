// Private to the runtime: starts StarPU as a session's options ask, and stops it.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "scree/runtime/core_share.hpp"
#include "scree/runtime/environment.hpp"
#include "scree/runtime/session.hpp"

namespace scree::runtime {

class Startup {
 public:
  // Throws InputError. If the program has started StarPU itself, that one is used as it is, and left running.
  explicit Startup(const SessionOptions& options);
  Startup(const Startup&) = delete;
  Startup& operator=(const Startup&) = delete;
  ~Startup();

  // Leaves StarPU running, for a process that is about to end.
  void abandon() { owns_starpu = false; }

  bool owns_starpu = false;
  std::string scheduler;
  std::string policy;
  Machine machine;
  Index wanted_workers = 0;
  bool has_core_each = true;     // for every CPU worker
  bool reports_traffic = false;  // STARPU_BUS_STATS is set
  std::vector<std::string> notices;
  bool scheduler_was_chosen = true;
  bool binds_workers = false;

 private:
  struct Surroundings;
  void seat_workers(std::optional<Index> asked);
  void start();
  void start_simulated(const SessionOptions& options);
  void stop();

  std::unique_ptr<Surroundings> around_;
  bool is_crowded_ = false;
  int idle_hook_ = -1;
};

}  // namespace scree::runtime
