// Private to the runtime: hwloc's view of the cores that this process may use.
#pragma once

#include <hwloc.h>

#include <map>
#include <memory>

#include "scree/runtime/machine.hpp"

namespace scree::runtime {

using CpuSet = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

inline CpuSet empty_cpu_set() {
  CpuSet set(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  if (!set) throw std::bad_alloc();
  return set;
}

struct Topology {
  // Holds nothing if hwloc fails.
  Topology() {
    hwloc_topology_t raw = nullptr;
    if (hwloc_topology_init(&raw) != 0) return;
    tree.reset(raw);
    if (hwloc_topology_load(raw) != 0) {
      tree.reset();
      return;
    }
    for (hwloc_obj_t thread = nullptr;
         (thread = hwloc_get_next_obj_by_type(raw, HWLOC_OBJ_PU, thread)) != nullptr;)
      logical_numbers[thread->os_index] = thread->logical_index;
    all_cores = cores();
    if (hwloc_get_cpubind(raw, allowed.get(), HWLOC_CPUBIND_PROCESS) == 0)
      hwloc_topology_restrict(raw, allowed.get(), 0);
  }

  Machine machine() const {
    const Machine usual;
    return {std::max<Index>(1, cores()), cache_bytes(HWLOC_OBJ_L1CACHE, usual.l1_bytes),
            cache_bytes(HWLOC_OBJ_L2CACHE, usual.l2_bytes), is_made_by("AuthenticAMD")};
  }
  bool is_made_by(std::string_view vendor) const {
    hwloc_obj_t package = tree ? hwloc_get_obj_by_type(tree.get(), HWLOC_OBJ_PACKAGE, 0) : nullptr;
    const char* name = package != nullptr ? hwloc_obj_get_info_by_name(package, "CPUVendor") : nullptr;
    return name != nullptr && name == vendor;
  }
  Index cores() const { return tree ? hwloc_get_nbobjs_by_depth(tree.get(), core_depth()) : 0; }
  hwloc_const_cpuset_t core(Index number) const {
    return hwloc_get_obj_by_depth(tree.get(), core_depth(), number)->cpuset;
  }

  std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)> tree{nullptr, hwloc_topology_destroy};
  CpuSet allowed = empty_cpu_set();
  std::map<Index, Index> logical_numbers;  // in the whole machine, by the kernel's numbers
  Index all_cores = 0;

 private:
  Index cache_bytes(hwloc_obj_type_t level, Index fallback) const {
    const hwloc_obj* cache = tree ? hwloc_get_obj_by_type(tree.get(), level, 0) : nullptr;
    return cache != nullptr && cache->attr->cache.size > 0 ? static_cast<Index>(cache->attr->cache.size)
                                                           : fallback;
  }
  int core_depth() const { return hwloc_get_type_or_below_depth(tree.get(), HWLOC_OBJ_CORE); }
};

}  // namespace scree::runtime
