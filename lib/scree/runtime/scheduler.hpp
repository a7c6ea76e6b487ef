// Private to the runtime: which of StarPU's scheduling policies a session gets.
#pragma once

#include <optional>
#include <string>

struct starpu_sched_policy;

namespace scree::runtime {

struct Scheduler {
  std::string name;  // as it was asked for
  starpu_sched_policy* policy = nullptr;
};

// The one asked for, else STARPU_SCHED's, else `usual`; from STARPU_SCHED_LIB, if that has it. Throws
// InputError, where StarPU itself would silently take its default.
Scheduler choose_scheduler(const std::optional<std::string>& asked, const char* usual);

// False for the policies that are known never to ask a performance model.
bool may_predict(const Scheduler& scheduler);

// Of the StarPU that is running.
std::string running_policy();

}  // namespace scree::runtime
