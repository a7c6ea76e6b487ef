// The NUMA nodes that a session's CPU workers are bound to.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "scree/geometry/rect.hpp"

namespace scree::runtime {

struct Topology;

// Lives while StarPU runs.
class NumaNodes {
 public:
  // Unbound workers have no node, so there are then none.
  explicit NumaNodes(bool workers_are_bound);
  NumaNodes(const NumaNodes&) = delete;
  NumaNodes& operator=(const NumaNodes&) = delete;
  ~NumaNodes();

  Index count() const { return std::ssize(nodes_); }
  // The node of part `part` out of `parts`, if each has a run of them in proportion to its workers.
  Index node_of(Index part, Index parts) const;
  // A bit for each worker, as StarPU takes it.
  std::span<std::uint32_t> workers_on(Index node) const { return nodes_[node].workers; }
  // Moves the pages there, now and when they are first touched. It does nothing if the system refuses.
  void place(std::span<std::byte> memory, Index node) const;

 private:
  struct Node {
    unsigned number = 0;  // hwloc's
    Index count = 0;
    mutable std::vector<std::uint32_t> workers;
  };

  std::unique_ptr<Topology> topology_;
  std::vector<Node> nodes_;
  Index workers_ = 0;
};

}  // namespace scree::runtime
