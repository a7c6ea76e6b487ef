// The apps when memory, threads or room run out.
#include <fmt/format.h>
#include <unistd.h>

#include "tests/support/command.hpp"
#include "tests/support/ranks.hpp"

namespace scree::test {
namespace {

boost::test_tools::assertion_result has_prlimit(boost::unit_test::test_unit_id /*test*/) {
  return unless(has_program("prlimit") && has_program("setpriv"), "it needs prlimit and setpriv");
}

std::string within(Index megabytes) { return "prlimit --as=" + std::to_string(megabytes) + "000000 "; }

struct Limited : Shell {
  // In megabytes, with a little to spare. CUDA's libraries alone take a thousand.
  Index room_to_load() const {
    Index enough = 4096;
    for (Index step = enough / 2; step > 1; step /= 2) {
      if (run("exec " + within(enough - step) + "wave2d --version").status == 0) enough -= step;
    }
    return enough + 2;
  }

  // Returns whether it ran to the end.
  bool ends_well(const std::string& command) const {
    const Finished finished = run("timeout 60 " + command + " --workers 2 --devices cpu --json");
    BOOST_TEST((0 <= finished.status && finished.status <= 2), command << ": " << finished.err);
    BOOST_TEST(std::count(finished.err.begin(), finished.err.end(), '\n') == (finished.status == 0 ? 0 : 1),
               command);
    return finished.status == 0;
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(limit_apps, Limited, *boost::unit_test::precondition(has_prlimit))

BOOST_AUTO_TEST_CASE(too_little_memory_gets_a_sentence) {
  const Index least = room_to_load();
  for (const std::string job :
       {"ssandpile -s 162 -ts 4 -i 8", "avalanches --cells 8 --drops 1e4 --chains 1e4",
        "wave2d -s 1500 -i 8 -ts 64"}) {
    Index megabytes = least;
    while (megabytes < least + 1000 && !ends_well(within(megabytes) + job)) megabytes += 4;
    BOOST_TEST((least < megabytes && megabytes < least + 1000), job);
  }
}

BOOST_AUTO_TEST_CASE(too_few_threads_get_a_sentence) {
  // The limit does not bind root, and counts all of a user's processes. Root keeps its right to read the app.
  const std::string limited =
      getuid() == 0 ? "setpriv --ruid=54321 --bounding-set=-sys_resource,-sys_admin prlimit --nproc="
                    : "prlimit --nproc=";
  for (const std::string job :
       {"asandpile -s 32", "wave2d -s 8", "percolation --width 64", "avalanches --cells 8"}) {
    const Finished finished = run(fmt::format("{}1 {}", limited, job));
    BOOST_TEST(finished.status == 1, job);
    BOOST_TEST(finished.err.find("ulimit -u") != std::string::npos, finished.err);
  }
  for (int threads = 2; threads < 6; ++threads)
    ends_well(limited + std::to_string(threads) + " ssandpile -s 200 -ts 64 -i 9 --sched peager");
}

BOOST_AUTO_TEST_CASE(a_job_that_cannot_fit_is_refused_before_any_of_it_is_done) {
  const Index least = room_to_load();
  check_refused(within(least + 1000) + "asandpile -s 2048 -ts 4", "2046x2046 cells in tiles of 4x4");
  check_refused(within(least + 1000) + "asandpile --identity --cells 2000 -ts 4",
                "2000x2000 cells in tiles of 4x4");
  check_refused(within(least + 4000) + "asandpile --disc --cells 100000 --fill 6", "The head start on");
  check_refused(within(least + 1000) + "ssandpile --disc --cells 100000", "A grid of");
}

BOOST_AUTO_TEST_CASE(a_file_that_is_cut_short_fails_the_run_and_leaves_the_old_one) {
  for (const std::string job :
       {"asandpile -s 300 --output f.npy", "asandpile -s 300 --output f.png",
        "asandpile -s 300 --checkpoint f.ckpt", "ssandpile -s 64 -ts 8 --trace-file f.paje",
        "wave2d -s 8 -i 9000 --wav f.wav", "wave2d -s 8 --probe-output f.csv",
        "avalanches --cells 8 --log f.csv"}) {
    const std::string name = job.substr(job.rfind(' ') + 1);
    write_file(folder / name, "old");
    BOOST_TEST(run("prlimit --fsize=4096 " + job).status == 1, job);
    BOOST_TEST(read_file(folder / name) == "old");
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
