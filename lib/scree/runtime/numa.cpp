#include "scree/runtime/numa.hpp"

#include <starpu.h>

#include "scree/runtime/topology.hpp"

namespace scree::runtime {

NumaNodes::NumaNodes(bool workers_are_bound) {
#ifdef STARPU_HAVE_HWLOC
  if (!workers_are_bound || starpu_cpu_worker_get_count() < 2) return;
  constexpr int kBits = 32;
  for (int worker = 0; worker < static_cast<int>(starpu_worker_get_count()); ++worker) {
    if (starpu_worker_get_type(worker) != STARPU_CPU_WORKER) continue;
    const hwloc_obj* seat = starpu_worker_get_hwloc_obj(worker);
    const int number = seat != nullptr ? hwloc_bitmap_first(seat->nodeset) : -1;
    auto node = std::find_if(nodes_.begin(), nodes_.end(),
                             [number](const Node& one) { return static_cast<int>(one.number) == number; });
    if (node == nodes_.end()) {
      node = nodes_.insert(node, {static_cast<unsigned>(number), 0,
                                  std::vector<std::uint32_t>(divide_up(STARPU_NMAXWORKERS, kBits))});
    }
    node->workers[worker / kBits] |= 1U << worker % kBits;
    ++node->count;
    ++workers_;
  }
  if (count() > 1) topology_ = std::make_unique<Topology>();
#else
  static_cast<void>(workers_are_bound);
#endif
}

NumaNodes::~NumaNodes() = default;

Index NumaNodes::node_of(Index part, Index parts) const {
  Index worker = (2 * part + 1) * workers_ / (2 * parts);
  Index node = 0;
  while (worker >= nodes_[node].count) worker -= nodes_[node++].count;
  return node;
}

void NumaNodes::place(std::span<std::byte> memory, Index node) const {
  if (!topology_ || !topology_->tree || nodes_[node].number == UINT_MAX) return;
  const CpuSet set = empty_cpu_set();
  hwloc_bitmap_only(set.get(), nodes_[node].number);
  hwloc_set_area_membind(topology_->tree.get(), memory.data(), memory.size(), set.get(), HWLOC_MEMBIND_BIND,
                         HWLOC_MEMBIND_BYNODESET | HWLOC_MEMBIND_MIGRATE);
}

}  // namespace scree::runtime
