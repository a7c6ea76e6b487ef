// Private to the runtime: what StarPU has moved between memories.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "scree/geometry/rect.hpp"

namespace scree::runtime {

// Reading StarPU's counts sets them to zero, so they are added up here, and STARPU_BUS_STATS is answered from
// here too. Lives while StarPU runs.
class BusTraffic {
 public:
  Index bytes();
  // In the form of StarPU's own report, to that file or else standard error.
  void report(const std::optional<std::string>& path);

 private:
  struct Count {
    Index bytes = 0;
    Index transfers = 0;
    double seconds = 0;
  };
  std::map<int, Count> buses_;
};

}  // namespace scree::runtime
