// Ends the run with a plain count of the test cases.
#include <unistd.h>

#include <boost/test/results_collector.hpp>
#include <boost/test/tree/observer.hpp>
#include <boost/test/unit_test.hpp>
#include <cstdlib>
#include <iostream>

#include "scree/runtime/environment.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/scratch.hpp"

namespace {

namespace unit_test = boost::unit_test;

struct Tally : unit_test::test_observer {
  // An emulator needs more.
  const unsigned seconds_before_hang =
      std::stoi(scree::runtime::read_variable("SCREE_TEST_SECONDS").value_or("240"));

  void test_unit_start(const unit_test::test_unit& /*unit*/) override { alarm(seconds_before_hang); }

  void test_unit_finish(const unit_test::test_unit& unit, unsigned long /*microseconds*/) override {
    if (unit.p_type != unit_test::TUT_CASE) return;
    ++(unit_test::results_collector.results(unit.p_id).passed() ? passed : failed);
  }

  void test_unit_skipped(const unit_test::test_unit& unit, unit_test::const_string reason) override {
    if (reason != "disabled") std::cout << "Skipped " << unit.full_name() << ": " << reason << '\n';
  }

  int passed = 0;
  int failed = 0;
};

}  // namespace

int main(int argc, char** argv) try {
  const scree::test::Scratch models;
  setenv("STARPU_PERF_MODEL_DIR", models.path().c_str(), 1);
  for (const char* name : {"STARPU_SCHED", "STARPU_NCPU", "STARPU_NCPUS"}) unsetenv(name);
  if (const char* workers = std::getenv("SCREE_TEST_WORKERS")) setenv("STARPU_NCPU", workers, 1);

  // Before any other session hides the devices.
  const auto plugins = scree::runtime::read_variable("HWLOC_PLUGINS_PATH");
  scree::test::has_opencl(0);
  // A driver is loaded once in a process, so only here can it be seen to leave the environment alone.
  if (scree::runtime::read_variable("HWLOC_PLUGINS_PATH") != plugins)
    throw std::logic_error("A session left HWLOC_PLUGINS_PATH changed.");

  Tally tally;
  unit_test::framework::register_observer(tally);
  const int status = unit_test::unit_test_main([] { return true; }, argc, argv);
  std::cout << tally.passed << " passed, " << tally.failed << " failed\n";
  return status;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
