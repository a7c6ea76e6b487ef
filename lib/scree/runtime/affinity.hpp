// The CPUs that a thread may run on.
#pragma once

#include <sched.h>

#include <array>
#include <optional>

namespace scree::runtime {

class Affinity {
 public:
  static Affinity of_this_thread();
  // All that the kernel would grant.
  static Affinity everywhere();
  // This thread's, unless OMP_PLACES or OMP_PROC_BIND has had it bound to one place: then what it had before.
  static Affinity before_openmp();
  // Where those variables put the first thread of a parallel region, if they are set.
  static std::optional<Affinity> first_openmp_place();

  void bind_this_thread() const;
  bool operator==(const Affinity& other) const;

 private:
  static Affinity of_openmp_place(int place);
  int count() const;

  std::array<cpu_set_t, 8> sets_{};  // 8192 CPUs, Linux's most
};

// Gives the thread its affinity back when it goes. Threads that it starts meanwhile keep the new one.
class ScopedAffinity {
 public:
  explicit ScopedAffinity(const Affinity& affinity) { affinity.bind_this_thread(); }
  ScopedAffinity(const ScopedAffinity&) = delete;
  ScopedAffinity& operator=(const ScopedAffinity&) = delete;
  ~ScopedAffinity() { saved_.bind_this_thread(); }

 private:
  const Affinity saved_ = Affinity::of_this_thread();
};

}  // namespace scree::runtime
