#include "scree/runtime/affinity.hpp"

#include <cstring>
#include <vector>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace scree::runtime {
namespace {

#ifdef _OPENMP
int openmp_places() { return omp_get_proc_bind() == omp_proc_bind_false ? 0 : omp_get_num_places(); }
int cpus_at_start() { return omp_get_num_procs(); }

std::vector<int> cpus_of_place(int place) {
  std::vector<int> cpus(omp_get_place_num_procs(place));
  omp_get_place_proc_ids(place, cpus.data());
  return cpus;
}
#else
int openmp_places() { return 0; }
int cpus_at_start() { return 0; }
std::vector<int> cpus_of_place(int /*place*/) { return {}; }
#endif

}  // namespace

Affinity Affinity::of_this_thread() {
  Affinity affinity;
  sched_getaffinity(0, sizeof(sets_), affinity.sets_.data());
  return affinity;
}

Affinity Affinity::everywhere() {
  Affinity all;
  std::memset(all.sets_.data(), 0xff, sizeof(sets_));
  const ScopedAffinity trial(all);
  return of_this_thread();
}

Affinity Affinity::of_openmp_place(int place) {
  Affinity affinity;
  for (const int cpu : cpus_of_place(place)) CPU_SET_S(cpu, sizeof(sets_), affinity.sets_.data());
  return affinity;
}

// GNU OpenMP binds the main thread before `main`, and keeps only the count of the CPUs that it found.
Affinity Affinity::before_openmp() {
  const Affinity own = of_this_thread();
  Affinity places;
  bool is_bound = false;
  for (int place = 0; place < openmp_places(); ++place) {
    const Affinity one = of_openmp_place(place);
    is_bound = is_bound || one == own;
    CPU_OR_S(sizeof(sets_), places.sets_.data(), places.sets_.data(), one.sets_.data());
  }
  if (!is_bound) return own;
  const Affinity all = everywhere();
  return all.count() == cpus_at_start() ? all : places;
}

std::optional<Affinity> Affinity::first_openmp_place() {
  return openmp_places() > 0 ? std::optional(of_openmp_place(0)) : std::nullopt;
}

void Affinity::bind_this_thread() const { sched_setaffinity(0, sizeof(sets_), sets_.data()); }
bool Affinity::operator==(const Affinity& other) const {
  return CPU_EQUAL_S(sizeof(sets_), sets_.data(), other.sets_.data());
}
int Affinity::count() const { return CPU_COUNT_S(sizeof(sets_), sets_.data()); }

}  // namespace scree::runtime
