// Preconditions of tests that not every machine can run.
#pragma once

#include <boost/test/unit_test.hpp>

#include "scree/geometry/error.hpp"
#include "scree/runtime/session.hpp"

namespace scree::test {

inline boost::test_tools::assertion_result unless(bool met, const std::string& reason) {
  boost::test_tools::assertion_result result(met);
  result.message() << reason;
  return result;
}

inline boost::test_tools::assertion_result has_cores_for_a_team(boost::unit_test::test_unit_id /*test*/) {
  return unless(runtime::probe_machine().cores > 1, "it needs two cores");
}

inline constexpr runtime::Devices kOpenCl{.opencl = true};
inline constexpr runtime::Devices kCpuAndOpenCl{.cpu = true, .opencl = true};

inline boost::test_tools::assertion_result has_opencl(boost::unit_test::test_unit_id /*test*/) {
  static const std::string absence = []() -> std::string {
    try {
      const runtime::Session session({.devices = kOpenCl});
      return "";
    } catch (const InputError& error) {
      return error.what();
    }
  }();
  return unless(absence.empty(), absence);
}

}  // namespace scree::test
