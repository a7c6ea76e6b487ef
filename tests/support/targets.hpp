#pragma once

#include <hwy/targets.h>

#include <boost/test/unit_test.hpp>

namespace scree::test {

// Calls `action` once for each instruction set that is both built in and runs here.
template <class Action>
void on_every_target(const Action& action) {
  struct Restore {
    ~Restore() { hwy::SetSupportedTargetsForTest(0); }
  } restore;
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    BOOST_TEST_CONTEXT(hwy::TargetName(target)) { action(); }
  }
}

}  // namespace scree::test
