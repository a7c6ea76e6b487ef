// Ends the run with a plain count of the test cases.
#define BOOST_TEST_MODULE scree
#include <unistd.h>

#include <boost/test/results_collector.hpp>
#include <boost/test/tree/observer.hpp>
#include <boost/test/unit_test.hpp>
#include <cstdlib>
#include <iostream>

#include "tests/support/scratch.hpp"

namespace {

namespace unit_test = boost::unit_test;

class WholeRun : public unit_test::test_observer {
 public:
  WholeRun() {
    setenv("STARPU_PERF_MODEL_DIR", models_.path().c_str(), 1);
    for (const char* name : {"STARPU_SCHED", "STARPU_NCPU", "STARPU_NCPUS"}) unsetenv(name);
    unit_test::framework::register_observer(*this);
  }
  WholeRun(const WholeRun&) = delete;
  WholeRun& operator=(const WholeRun&) = delete;
  ~WholeRun() override {
    unit_test::framework::deregister_observer(*this);
    std::cout << passed_ << " passed, " << failed_ << " failed\n";
  }

  void test_unit_start(const unit_test::test_unit& /*unit*/) override { alarm(kSecondsBeforeHang); }

  void test_unit_finish(const unit_test::test_unit& unit, unsigned long /*microseconds*/) override {
    if (unit.p_type != unit_test::TUT_CASE) return;
    ++(unit_test::results_collector.results(unit.p_id).passed() ? passed_ : failed_);
  }

 private:
  static constexpr unsigned kSecondsBeforeHang = 240;

  scree::test::Scratch models_;
  int passed_ = 0;
  int failed_ = 0;
};

}  // namespace

BOOST_TEST_GLOBAL_CONFIGURATION(WholeRun);
