#include "scree/runtime/passive_openmp.hpp"

#include "scree/runtime/limits.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif

namespace scree::runtime {

#ifdef _OPENMP
// OpenMP hardly spins while it has more threads than CPUs, so this keeps that many asleep in a pool.
PassiveOpenMp::PassiveOpenMp() {
  const int threads = omp_get_num_procs() + 1;
  require_threads(Index{2} * threads, kUsualHeadroom);  // the pool's, and the teams' own
#pragma omp parallel num_threads(threads)
  {
#pragma omp barrier
  }
}

PassiveOpenMp::~PassiveOpenMp() { omp_pause_resource_all(omp_pause_soft); }
#else
PassiveOpenMp::PassiveOpenMp() = default;
PassiveOpenMp::~PassiveOpenMp() = default;
#endif

}  // namespace scree::runtime
