#include "scree/runtime/core_share.hpp"

#include "scree/runtime/topology.hpp"

namespace scree::runtime {

CoreShare::CoreShare(const Ranks& ranks, std::optional<Index> asked_workers) {
  if (!ranks.several()) return;
  struct Seat {
    Index host, first_cpu, last_cpu, cpus;
    bool operator==(const Seat&) const = default;
  };
  const auto topology = std::make_shared<Topology>();
  hwloc_const_cpuset_t allowed = topology->allowed.get();
  const Seat own{ranks.network()->host, hwloc_bitmap_first(allowed), hwloc_bitmap_last(allowed),
                 hwloc_bitmap_weight(allowed)};
  const std::vector<Seat> seats = ranks.gather(own);
  const Index place = std::count(seats.begin(), seats.begin() + ranks.rank(), own);
  sharers_ = std::count(seats.begin(), seats.end(), own);

  const Index cores = topology->cores();
  if (sharers_ == 1 || cores / sharers_ < asked_workers.value_or(1)) return;
  // Equal shares, since the ranks get equal work.
  const Index each = cores / sharers_;
  const CpuSet share = empty_cpu_set();
  for (Index core = place * each; core < (place + 1) * each; ++core)
    hwloc_bitmap_or(share.get(), share.get(), topology->core(core));
  if (hwloc_set_cpubind(topology->tree.get(), share.get(), HWLOC_CPUBIND_PROCESS) != 0) return;
  sharers_ = 1;
  restore_ = [topology] {
    hwloc_set_cpubind(topology->tree.get(), topology->allowed.get(), HWLOC_CPUBIND_PROCESS);
  };
}

CoreShare::~CoreShare() {
  if (restore_) restore_();
}

}  // namespace scree::runtime
