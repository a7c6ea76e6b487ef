#include "scree/runtime/semaphore.hpp"

#include <semaphore.h>
#include <starpu.h>

#include "scree/runtime/simulator.hpp"

namespace scree::runtime {

#ifdef STARPU_SIMGRID

Semaphore::Semaphore() {
  const Uncharged uncharged;
  native_ = sg_sem_init(0);
}

Semaphore::~Semaphore() { sg_sem_destroy(static_cast<sg_sem_t>(native_)); }

void Semaphore::post() noexcept {
  const Uncharged uncharged;
  sg_sem_release(static_cast<sg_sem_t>(native_));
}

bool Semaphore::wait(double seconds) noexcept {
  const Uncharged uncharged;
  return sg_sem_acquire_timeout(static_cast<sg_sem_t>(native_), seconds) == 0;
}

#else

Semaphore::Semaphore() : native_(new sem_t) { sem_init(static_cast<sem_t*>(native_), 0, 0); }

Semaphore::~Semaphore() {
  sem_destroy(static_cast<sem_t*>(native_));
  delete static_cast<sem_t*>(native_);
}

void Semaphore::post() noexcept { sem_post(static_cast<sem_t*>(native_)); }

bool Semaphore::wait(double seconds) noexcept {
  constexpr long kBillion = 1'000'000'000;
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  const long nanoseconds = now.tv_nsec + static_cast<long>(seconds * kBillion);
  const timespec deadline{now.tv_sec + nanoseconds / kBillion, nanoseconds % kBillion};
  return sem_clockwait(static_cast<sem_t*>(native_), CLOCK_MONOTONIC, &deadline) == 0;
}

#endif

}  // namespace scree::runtime
