#include "codelets/instruction_set.hpp"

#include <hwy/targets.h>

namespace scree {

const char* instruction_set() noexcept {
  // Highway gives better instruction sets lower bits, so take the lowest bit that is set.
  const auto targets = hwy::SupportedTargets() & HWY_TARGETS;
  return hwy::TargetName(targets & -targets);
}

}  // namespace scree
