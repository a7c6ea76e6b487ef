#include "codelets/instruction_set.hpp"

#include <hwy/targets.h>

namespace scree {

const char* instruction_set() noexcept {
  // The best target has the lowest bit.
  const auto targets = hwy::SupportedTargets() & HWY_TARGETS;
  return hwy::TargetName(targets & -targets);
}

}  // namespace scree
