// Private to the runtime: starts StarPU as a session's options ask, and stops it.
#pragma once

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
  Machine machine;
  Index wanted_workers = 0;

 private:
  void start(const SessionOptions& options, Devices devices, std::optional<Index> asked);

  ScopedEnvironment environment_;
  std::optional<ModelDirectory> models_;
  std::optional<CoreShare> cores_;
  int idle_hook_ = -1;
};

}  // namespace scree::runtime
