// Which cores a rank's workers get. Keeps the ranks of a host off each other's.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "scree/runtime/machine.hpp"
#include "scree/runtime/ranks.hpp"

namespace scree::runtime {

struct Topology;

// Ranks that were given the same cores divide them, for as long as this lasts, if there are enough.
class CoreShare {
 public:
  CoreShare(const Ranks& ranks, std::optional<Index> asked_workers);
  CoreShare(const CoreShare&) = delete;
  CoreShare& operator=(const CoreShare&) = delete;
  ~CoreShare();

  // How many ranks, with this one, are left on its cores.
  Index sharers() const { return sharers_; }
  // Its `cores` are those that this rank can keep busy, within a container's quota too; at least one.
  const Machine& machine() const { return machine_; }
  // Whether those are all the cores that it may run on, so that a worker can be bound to each.
  bool has_all_to_itself() const { return machine_.cores == end_ - first_ && sharers_ == 1; }
  // If each rank on those cores has so many workers.
  Index workers_to_a_core(Index workers) const {
    return workers * sharers_ / std::max<Index>(1, end_ - first_);
  }
  // The first hardware threads of each of those, by hwloc's logical numbers in the whole machine.
  std::vector<Index> processors(Index each) const;
  // Of the whole machine.
  Index all_processors() const;
  Index all_cores() const;

 private:
  std::unique_ptr<Topology> topology_;
  Machine machine_;
  Index first_ = 0;
  Index end_ = 0;
  Index sharers_ = 1;
};

}  // namespace scree::runtime
