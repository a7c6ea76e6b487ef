// Private to the runtime: hwloc's view of the cores that this process may use.
#pragma once

#include <hwloc.h>

#include <memory>

#include "scree/geometry/rect.hpp"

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
    } else if (hwloc_get_cpubind(raw, allowed.get(), HWLOC_CPUBIND_PROCESS) == 0) {
      hwloc_topology_restrict(raw, allowed.get(), 0);
    }
  }

  Index cores() const { return tree ? hwloc_get_nbobjs_by_depth(tree.get(), core_depth()) : 0; }
  hwloc_const_cpuset_t core(Index number) const {
    return hwloc_get_obj_by_depth(tree.get(), core_depth(), number)->cpuset;
  }

  std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)> tree{nullptr, hwloc_topology_destroy};
  CpuSet allowed = empty_cpu_set();

 private:
  int core_depth() const { return hwloc_get_type_or_below_depth(tree.get(), HWLOC_OBJ_CORE); }
};

}  // namespace scree::runtime
