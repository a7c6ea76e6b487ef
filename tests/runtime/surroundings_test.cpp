// What a session reads of its machine, and what it leaves behind.
#include <sched.h>
#include <unistd.h>

#include <boost/test/unit_test.hpp>

#include "scree/geometry/error.hpp"
#include "scree/runtime/affinity.hpp"
#include "scree/runtime/control_group.hpp"
#include "scree/runtime/environment.hpp"
#include "scree/runtime/gpu_choice.hpp"
#include "scree/runtime/session.hpp"
#include "tests/support/scratch.hpp"

namespace scree::test {
namespace {

struct FakeRoot : Scratch {
  void put(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((path() / name).parent_path());
    write_file(path() / name, text + "\n");
  }
};

std::set<std::string> whole_environment() {
  std::set<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.insert(*entry);
  return entries;
}

using Numbers = std::vector<Index>;
const device::Listed kNvidia{"NVIDIA H100", true, true};
const device::Listed kRadeon{"Radeon", true};
const device::Listed kWordy{std::string(64, 'x'), true};

}  // namespace

BOOST_AUTO_TEST_SUITE(surroundings)

BOOST_FIXTURE_TEST_CASE(the_tightest_quota_counts, FakeRoot) {
  BOOST_TEST(runtime::cpu_quota(path()).cpus == HUGE_VAL);
  put("proc/self/cgroup", "0::/pod/job");
  put("sys/fs/cgroup/pod/job/cpu.max", "max 100000");
  put("sys/fs/cgroup/pod/job/memory.max", "max");
  BOOST_TEST(runtime::cpu_quota(path()).cpus == HUGE_VAL);
  put("sys/fs/cgroup/pod/cpu.max", "250000 100000");
  put("sys/fs/cgroup/cpu.max", "800000 100000");
  put("sys/fs/cgroup/memory.max", "4096");
  BOOST_TEST(runtime::cpu_quota(path()).cpus == 2.5);
  BOOST_TEST(runtime::cpu_quota(path()).group.filename() == "pod");
  BOOST_TEST(runtime::memory_quota(path()) == 4096);
}

BOOST_FIXTURE_TEST_CASE(a_container_of_version_1_sees_only_its_root, FakeRoot) {
  put("proc/self/cgroup", "4:cpuset:/docker/a\n3:cpu,cpuacct:/docker/a\n0::/");
  put("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000");
  put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1");
  BOOST_TEST(runtime::cpu_quota(path()).cpus == HUGE_VAL);
  put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000");
  BOOST_TEST(runtime::cpu_quota(path()).cpus == 0.5);
}

BOOST_AUTO_TEST_CASE(the_host_is_left_as_it_was) {
  runtime::ScopedEnvironment own;
  for (const char* name : {"CUDA_VISIBLE_DEVICES", "STARPU_SILENT", "HWLOC_COMPONENTS"}) own.set(name, "");
  own.set("STARPU_SCHED", "heft");
  own.set("STARPU_MAIN_THREAD_CPUID", "0");
  const auto before = whole_environment();
  const auto cpus = runtime::Affinity::of_this_thread();
  {
    const runtime::Session session;
    BOOST_TEST(session.scheduler() == "heft");
    BOOST_TEST(session.policy() == "dmda");
  }
  BOOST_CHECK_THROW(runtime::Session({.scheduler = "none"}), InputError);
  BOOST_TEST(whole_environment() == before, boost::test_tools::per_element());
  BOOST_TEST((runtime::Affinity::of_this_thread() == cpus));
}

BOOST_AUTO_TEST_CASE(a_card_is_taken_once_whatever_its_numbers) {
  const runtime::Offer opencl{{kRadeon, kNvidia, kNvidia, kRadeon}, 8};
  auto choice = runtime::choose_gpus({{kNvidia, kNvidia}, 4, 1, Numbers{1}}, opencl, false);
  BOOST_TEST(choice.cuda == Numbers{1});
  BOOST_TEST(choice.opencl == (Numbers{0, 3}));
  BOOST_TEST(choice.notices.empty());

  // StarPU would drop the first Radeon without a word.
  choice = runtime::choose_gpus({{kNvidia, kNvidia}, 4}, opencl, false);
  BOOST_TEST(choice.opencl == Numbers{3});
  BOOST_TEST(choice.notices.at(0).find("--devices cpu,opencl") != std::string::npos);
  BOOST_TEST(runtime::choose_gpus({}, opencl, false).opencl == (Numbers{0, 1, 2, 3}));
}

BOOST_AUTO_TEST_CASE(devices_that_starpu_cannot_take_are_named) {
  auto choice = runtime::choose_gpus({std::vector(8, kNvidia), 4}, {}, false);
  BOOST_TEST(choice.cuda == (Numbers{0, 1, 2, 3}));
  BOOST_TEST(choice.notices.at(0).find("allows 4 CUDA devices, not 8") != std::string::npos);
  BOOST_TEST(runtime::choose_gpus({std::vector(8, kNvidia), 4, 2}, {}, false).notices.empty());
  BOOST_CHECK_THROW(runtime::choose_gpus({{kNvidia}, 4, {}, Numbers{1}}, {}, false), InputError);

  choice = runtime::choose_gpus({}, {{kWordy, kRadeon}, 8}, false);
  BOOST_TEST(choice.opencl == Numbers{1});
  BOOST_TEST(choice.notices.size() == 1U);
  BOOST_TEST(runtime::choose_gpus({}, {{kWordy, kRadeon}, 8}, true).opencl.empty());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
