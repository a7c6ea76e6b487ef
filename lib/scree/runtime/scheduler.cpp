#include "scree/runtime/scheduler.hpp"

#include <dlfcn.h>
#include <fmt/ranges.h>
#include <starpu.h>

#include <algorithm>
#include <map>

#include "scree/geometry/error.hpp"
#include "scree/runtime/environment.hpp"
#include "scree/runtime/session.hpp"

namespace scree::runtime {
namespace {

std::map<std::string, starpu_sched_policy*> built_in_policies() {
  std::map<std::string, starpu_sched_policy*> policies;
  for (starpu_sched_policy** policy = starpu_sched_get_predefined_policies(); *policy != nullptr; ++policy)
    policies[(*policy)->policy_name] = *policy;
  policies["heft"] = policies.at("dmda");  // its old name
  // These can hang. The first runs nothing until the whole graph is submitted; the second, in StarPU 1.3, may
  // keep a ready task from all the idle workers.
  for (const char* name : {"graph_test", "modular-heteroprio-heft"}) policies.erase(name);
  return policies;
}

// StarPU 1.3 doesn't know the variable, and 1.4 only warns if it is wrong. The library stays loaded.
starpu_sched_policy* policy_in_library(const std::string& path, const std::string& name) {
  void* library = dlopen(path.c_str(), RTLD_NOW);
  void* lookup = library != nullptr ? dlsym(library, "starpu_get_sched_lib_policy") : nullptr;
  if (lookup == nullptr) throw InputError(fmt::format("Can't use STARPU_SCHED_LIB: {}.", dlerror()));
  return reinterpret_cast<starpu_sched_policy* (*)(const char*)>(lookup)(name.c_str());
}

}  // namespace

std::vector<std::string> scheduler_names() {
  std::vector<std::string> names;
  for (const auto& [name, policy] : built_in_policies()) names.push_back(name);
  return names;
}

Scheduler choose_scheduler(const std::optional<std::string>& asked, const char* usual) {
  const std::string name = asked.value_or(read_variable("STARPU_SCHED").value_or(usual));
  const auto library = read_variable("STARPU_SCHED_LIB");
  if (starpu_sched_policy* own = library ? policy_in_library(*library, name) : nullptr) return {name, own};
  const auto policies = built_in_policies();
  if (policies.contains(name)) return {name, policies.at(name)};
  throw InputError(fmt::format("There is no scheduler '{}'{}{}; choose from {}.", name,
                               asked ? "" : " for STARPU_SCHED", library ? ", nor in STARPU_SCHED_LIB" : "",
                               fmt::join(scheduler_names(), ", ")));
}

std::string running_policy() {
  const char* name = starpu_sched_ctx_get_sched_policy(0)->policy_name;
  return name != nullptr ? name : "unnamed";
}

bool may_predict(const Scheduler& scheduler) {
  return scheduler.name != "lws" && scheduler.name != "ws" && scheduler.name != "eager" &&
         scheduler.name != "prio";
}

}  // namespace scree::runtime
