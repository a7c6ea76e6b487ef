#include "scree/runtime/team.hpp"

#include <exception>
#include <mutex>

#include "scree/runtime/affinity.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif

namespace scree::runtime {

void fork_join(Index members, const std::function<void(Index)>& first,
               const std::function<void(Index)>& second) {
  // Under OMP_PLACES, OpenMP would move this worker to the first place, and its team to the next.
  const Affinity team_cores = Affinity::of_this_thread();
  const bool moves_threads = Affinity::first_openmp_place().has_value();
  std::mutex mutex;
  std::exception_ptr failure;
  for (const auto* phase : {&first, &second}) {
#ifdef _OPENMP
#pragma omp parallel for num_threads(members) schedule(static, 1)
#endif
    for (Index member = 0; member < members; ++member) {
      try {
        if (moves_threads) team_cores.bind_this_thread();
        (*phase)(member);
      } catch (...) {
        const std::lock_guard lock(mutex);
        if (!failure) failure = std::current_exception();
      }
    }
    if (failure) break;
  }
#ifdef _OPENMP
  // Registration, the threads would spin on cores that are other workers' again, and stay bound to this
  // team's.
  omp_pause_resource_all(omp_pause_soft);
#endif
  if (failure) std::rethrow_exception(failure);
}

}  // namespace scree::runtime
