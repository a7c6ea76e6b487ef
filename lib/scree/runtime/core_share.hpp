// Keeps the ranks of a host off each other's cores.
#pragma once

#include <functional>
#include <optional>

#include "scree/runtime/ranks.hpp"

namespace scree::runtime {

// Ranks that were given the same cores divide them, for as long as this lasts, if there are enough.
class CoreShare {
 public:
  CoreShare(const Ranks& ranks, std::optional<Index> asked_workers);
  CoreShare(const CoreShare&) = delete;
  CoreShare& operator=(const CoreShare&) = delete;
  ~CoreShare();

  // How many ranks, with this one, are left on its cores.
  Index sharers() const { return sharers_; }

 private:
  Index sharers_ = 1;
  std::function<void()> restore_;
};

}  // namespace scree::runtime
