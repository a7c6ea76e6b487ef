// A library for STARPU_SCHED_LIB, with the policy "own".
#include <starpu.h>

#include <string_view>

extern "C" starpu_sched_policy* starpu_get_sched_lib_policy(const char* name) {
  static starpu_sched_policy own;
  for (starpu_sched_policy** policy = starpu_sched_get_predefined_policies(); *policy != nullptr; ++policy) {
    if (std::string_view((*policy)->policy_name) == "eager") own = **policy;
  }
  own.policy_name = "own";
  return std::string_view(name) == "own" ? &own : nullptr;
}
