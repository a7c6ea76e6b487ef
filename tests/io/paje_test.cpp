#include <sys/resource.h>

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <csignal>
#include <iterator>
#include <numeric>
#include <random>
#include <sstream>
#include <thread>

#include "scree/io/trace_log.hpp"
#include "tests/support/command.hpp"
#include "tests/support/devices.hpp"

namespace scree::test {
namespace {

boost::test_tools::assertion_result pj_dump_is_installed(boost::unit_test::test_unit_id /*test*/) {
  return unless(Shell().run("command -v pj_dump").status == 0, "pj_dump (Debian's pajeng) is not installed.");
}

// Several times what fits in SQLite's cache of 2 MB.
constexpr Index kTasksBeyondCache = 100000;

// While it lives, no file can grow beyond 1000 bytes.
class FullDisk {
 public:
  FullDisk() {
    getrlimit(RLIMIT_FSIZE, &usual_);
    const rlimit tight{1000, usual_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &tight);
  }
  FullDisk(const FullDisk&) = delete;
  FullDisk& operator=(const FullDisk&) = delete;
  ~FullDisk() {
    setrlimit(RLIMIT_FSIZE, &usual_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  rlimit usual_{};
  void (*handler_)(int) = std::signal(SIGXFSZ, SIG_IGN);
};

struct Tracing : Shell {
  // Writes the log, which pj_dump must accept, and keeps its lines.
  void dump() {
    log.write_paje(folder / "a.paje");
    const Finished finished = run("pj_dump --user-defined --float-precision=1 a.paje");
    BOOST_TEST_REQUIRE(finished.status == 0, finished.err);
    BOOST_TEST(finished.err == "");
    std::istringstream text(finished.out);
    for (std::string line; std::getline(text, line);) dumped.push_back(line);
  }

  Index lines_with(const std::string& part) const {
    return std::count_if(dumped.begin(), dumped.end(),
                         [&](const std::string& line) { return line.find(part) != std::string::npos; });
  }

  io::TraceLog log;
  io::TraceLane first_cpu{0, "cpu", 0};
  std::vector<std::string> dumped;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(paje, Tracing)

BOOST_AUTO_TEST_CASE(more_tasks_than_the_sort_keeps_in_memory_come_out_in_order) {
  std::vector<Index> rounds(kTasksBeyondCache);
  std::iota(rounds.begin(), rounds.end(), 0);
  std::vector<Index> shuffled = rounds;
  std::shuffle(shuffled.begin(), shuffled.end(), std::mt19937(1));
  for (const Index round : shuffled) log.add_task(first_cpu, "bits", round, round + 1, {}, round);
  log.write_paje(folder / "a.paje");

  std::vector<Index> written;
  std::istringstream text(read_file(folder / "a.paje"));
  for (std::string line; std::getline(text, line);) {
    if (line.starts_with("7 ")) {
      std::istringstream words(line);
      written.push_back(std::stol(*std::next(std::istream_iterator<std::string>(words), 9)));
    }
  }
  BOOST_TEST(written == rounds);
}

BOOST_AUTO_TEST_CASE(a_full_disk_is_reported_at_the_end_and_leaves_no_file) {
  {
    const FullDisk full;
    for (int task = 0; task < 1000; ++task) log.add_task(first_cpu, "bits", task, task + 1, {}, task);
  }
  BOOST_CHECK_THROW(log.write_paje(folder / "a.paje"), std::runtime_error);
  BOOST_TEST(folder.names().empty());
}

BOOST_AUTO_TEST_CASE(a_disk_that_fills_during_the_sort_is_reported_and_leaves_no_file) {
  for (int task = 0; task < kTasksBeyondCache; ++task)
    log.add_task(first_cpu, "bits", task, task + 1, {}, task);
  log.export_to([](std::span<const std::byte> /*chunk*/) {});  // puts every record on disk
  std::string complaint;
  try {
    const FullDisk full;
    log.write_paje(folder / "a.paje");
  } catch (const std::runtime_error& error) {
    complaint = error.what();
  }
  BOOST_TEST(complaint.starts_with("Can't sort the trace in temporary files (TMPDIR"), complaint);
  BOOST_TEST(folder.names().empty());
}

BOOST_AUTO_TEST_CASE(a_damaged_chunk_is_refused) {
  io::TraceLog other;
  other.add_lane(first_cpu);
  std::vector<std::byte> last;
  other.export_to([&](std::span<const std::byte> chunk) { last.assign(chunk.begin(), chunk.end()); });
  BOOST_CHECK_THROW(log.import_chunk(last), std::runtime_error);  // without its names
  BOOST_CHECK_THROW(log.import_chunk(std::span(last).first(10)), std::runtime_error);
  BOOST_CHECK_THROW(log.import_chunk({}), std::runtime_error);
}

BOOST_AUTO_TEST_SUITE(read_by_pj_dump, *boost::unit_test::precondition(pj_dump_is_installed))

BOOST_AUTO_TEST_CASE(tasks_have_kernel_tile_and_round_with_idle_time_between) {
  log.add_task(first_cpu, "burn", 100.005, 100.006, {}, -1);
  log.add_task(first_cpu, "bits", 100.000, 100.002, {64, 32, 80, 40}, 7);
  log.add_lane({0, "cuda0", 1});
  dump();
  BOOST_TEST(lines_with("State, w0 cpu, Activity, 0.0, 2.0, 2.0, 0.0, bits, 64, 32, 16, 8, 7") == 1);
  BOOST_TEST(lines_with("State, w0 cpu, Activity, 2.0, 5.0, 3.0, 0.0, idle") == 1);
  BOOST_TEST(lines_with("State, w0 cpu, Activity, 5.0, 6.0, 1.0, 0.0, burn, 0, 0, 0, 0, -1") == 1);
  BOOST_TEST(lines_with("State, w1 cuda0, Activity, 0.0, 6.0, 6.0, 0.0, idle") == 1);
  BOOST_TEST(lines_with("Container, rank 0, Device") == 2);
}

BOOST_AUTO_TEST_CASE(tasks_that_overlap_take_turns) {
  log.add_task(first_cpu, "a", 0, 0.003, {}, 0);
  log.add_task(first_cpu, "b", 0.002, 0.005, {}, 0);
  log.add_task(first_cpu, "c", 0.0025, 0.004, {}, 0);
  log.add_task(first_cpu, "d", 0.006, 0.007, {}, 0);
  dump();
  BOOST_TEST(lines_with("0.0, 3.0, 3.0, 0.0, a") == 1);
  BOOST_TEST(lines_with("3.0, 5.0, 2.0, 0.0, b") == 1);
  BOOST_TEST(lines_with("5.0, 5.0, 0.0, 0.0, c") == 1);
}

BOOST_AUTO_TEST_CASE(whole_transfers_become_links_that_never_go_back_in_time) {
  log.add_receipt(0, 1, 5, 0.002);
  log.add_send(0, 1, 5, 0, 4096, 3);
  log.add_send(1, 0, 5, 0.004, 64, 3);
  log.add_receipt(1, 0, 5, 0.003);
  log.add_send(0, 1, 6, 0.001, 1, 4);
  log.add_receipt(0, 1, 7, 0.001);
  dump();
  BOOST_TEST(lines_with("Link, ") == 2);
  BOOST_TEST(lines_with("0.0, 2.0, 2.0, transfer, r0 network, r1 network") == 1);
  BOOST_TEST(lines_with("4.0, 4.0, 0.0, transfer, r1 network, r0 network") == 1);
}

BOOST_AUTO_TEST_CASE(an_empty_log_is_a_trace) {
  dump();
  BOOST_TEST(lines_with("Program") == 1);
}

BOOST_AUTO_TEST_CASE(any_name_will_do) {
  log.add_task(first_cpu, "", 0, 1, {}, 0);
  log.add_task(first_cpu, "a \"b\"\n#", 1, 2, {}, 0);
  dump();
  BOOST_TEST(lines_with(", unnamed,") == 1);
  BOOST_TEST(lines_with(", a _b___,") == 1);
}

BOOST_AUTO_TEST_CASE(no_task_is_lost_between_threads_or_ranks) {
  constexpr Index kTasks = 4000;
  for (const Index rank : {1, 2}) {
    io::TraceLog remote;
    const std::string kernel = "of_rank_" + std::to_string(rank);
    {
      std::vector<std::jthread> threads;
      for (const Index worker : {0, 1, 64}) {
        threads.emplace_back([&, worker] {
          const io::TraceLane lane{rank, "cpu", worker};
          for (Index task = 0; task < kTasks; ++task)
            remote.add_task(lane, kernel, task, task + 0.5, {}, task);
        });
      }
    }
    log.add_task(first_cpu, "local", rank, rank + 1, {}, 0);
    remote.export_to([&](std::span<const std::byte> chunk) {
      BOOST_TEST(chunk.size() <= 1U << 20);
      log.import_chunk(chunk);
    });
  }
  dump();
  BOOST_TEST(lines_with("500.0, 0.0, of_rank_1") == 3 * kTasks);
  BOOST_TEST(lines_with("500.0, 0.0, of_rank_2") == 3 * kTasks);
  BOOST_TEST(lines_with(", local") == 2);
}

BOOST_AUTO_TEST_SUITE_END()
BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
