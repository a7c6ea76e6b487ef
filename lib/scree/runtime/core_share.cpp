#include "scree/runtime/core_share.hpp"

#include "scree/runtime/control_group.hpp"
#include "scree/runtime/topology.hpp"

namespace scree::runtime {

CoreShare::CoreShare(const Ranks& ranks, std::optional<Index> asked_workers)
    : topology_(std::make_unique<Topology>()), machine_(topology_->machine()), end_(topology_->cores()) {
  const CpuQuota quota = cpu_quota();
  const Index host = ranks.several() ? ranks.network()->host : 0;
  hwloc_const_cpuset_t allowed = topology_->allowed.get();
  // Of the ranks that give the same figures: this one's place among them, and how many they are.
  const auto among_equals = [&]<std::size_t kCount>(const std::array<Index, kCount>& own) {
    const auto all = ranks.gather(own);
    return std::pair(std::count(all.begin(), all.begin() + ranks.rank(), own),
                     std::count(all.begin(), all.end(), own));
  };
  const auto [place, sharers] = among_equals(std::array<Index, 4>{
      host, hwloc_bitmap_first(allowed), hwloc_bitmap_last(allowed), hwloc_bitmap_weight(allowed)});
  const Index in_quota = among_equals(std::array{host, static_cast<Index>(hash_value(quota.group))}).second;
  sharers_ = sharers;

  // Equal shares, since the ranks get equal work.
  const Index each = end_ / sharers_;
  machine_.cores =
      std::max<Index>(1, static_cast<Index>(std::min(static_cast<double>(each),
                                                     std::ceil(quota.cpus / static_cast<double>(in_quota)))));
  if (sharers_ == 1 || each < asked_workers.value_or(1)) return;
  const CpuSet share = empty_cpu_set();
  for (Index core = place * each; core < (place + 1) * each; ++core)
    hwloc_bitmap_or(share.get(), share.get(), topology_->core(core));
  if (hwloc_set_cpubind(topology_->tree.get(), share.get(), HWLOC_CPUBIND_PROCESS) != 0) return;
  sharers_ = 1;
  first_ = place * each;
  end_ = first_ + each;
}

CoreShare::~CoreShare() {
  if (end_ - first_ < topology_->cores())
    hwloc_set_cpubind(topology_->tree.get(), topology_->allowed.get(), HWLOC_CPUBIND_PROCESS);
}

Index CoreShare::all_processors() const { return std::ssize(topology_->logical_numbers); }
Index CoreShare::all_cores() const { return topology_->all_cores; }

std::vector<Index> CoreShare::processors(Index each) const {
  std::vector<Index> numbers;
  for (Index core = first_; core < end_; ++core) {
    hwloc_const_cpuset_t threads = topology_->core(core);
    Index taken = 0;
    for (int cpu = hwloc_bitmap_first(threads); cpu >= 0 && taken++ < each;
         cpu = hwloc_bitmap_next(threads, cpu))
      numbers.push_back(topology_->logical_numbers.at(cpu));
  }
  return numbers;
}

}  // namespace scree::runtime
