// Private to the runtime: a StarPU codelet with its performance model.
#pragma once

#include <starpu.h>

#include <atomic>
#include <string>

#include "scree/geometry/rect.hpp"

namespace scree::runtime {

// StarPU keeps pointers into it until shutdown, when it saves the model.
class Codelet {
 public:
  explicit Codelet(const std::string& name);
  Codelet(const Codelet&) = delete;
  Codelet& operator=(const Codelet&) = delete;
  ~Codelet() = default;

  starpu_codelet* get() { return &codelet_; }

  std::atomic<Index> cpu_tasks = 0;

 private:
  std::string symbol_;
  starpu_perfmodel model_{};
  starpu_codelet codelet_{};
};

}  // namespace scree::runtime
