// StarPU, started and stopped.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "scree/runtime/machine.hpp"

namespace scree::runtime {

class Codelet;

struct SessionOptions {
  std::optional<Index> workers;          // else STARPU_NCPU, else one a core
  std::optional<std::string> scheduler;  // else STARPU_SCHED, else lws
};

struct TaskCounts {
  Index cpu = 0;
  Index opencl = 0;
  Index cuda = 0;
};

std::vector<std::string> scheduler_names();
std::string starpu_version();

// One at a time in a process. The workers sleep unless a TaskGroup exists.
class Session {
 public:
  // Throws InputError for an unknown scheduler or a bad number of workers.
  explicit Session(const SessionOptions& options = {});
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  const Machine& machine() const;
  Index workers() const;
  const std::string& scheduler() const;
  TaskCounts tasks_run() const;

  // A sentence for the user, if this build of StarPU gave fewer workers than were wanted.
  std::optional<std::string> worker_cap_notice() const;

  // The codelet of that name, with its performance model. It lives as long as the session.
  Codelet& codelet(const std::string& name);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace scree::runtime
