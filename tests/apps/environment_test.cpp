// The apps under the variables, caches and launchers that their users have.
#include <sched.h>

#include "scree/runtime/environment.hpp"
#include "scree/runtime/model_files.hpp"
#include "tests/support/command.hpp"
#include "tests/support/random.hpp"
#include "tests/support/ranks.hpp"

namespace scree::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPlugins = SCREE_BUILD_DIR "/tests/plugins/";

boost::test_tools::assertion_result has_two_cores(boost::unit_test::test_unit_id /*test*/) {
  return unless(Shell().run("taskset -c 0,1 asandpile --list-devices").out.starts_with("cpu     2 cores"),
                "it needs taskset, and CPUs 0 and 1 on two cores");
}

struct Cached : Shell {
  // The cache is the whole folder.
  const std::string job = "STARPU_PERF_MODEL_DIR=$PWD ssandpile -s 32 -ts 16 --sched dmda";

  std::vector<fs::path> files() const {
    std::vector<fs::path> found;
    for (const auto& entry : fs::recursive_directory_iterator(folder.path())) {
      if (entry.is_regular_file()) found.push_back(entry.path());
    }
    return found;
  }

  // The CPUs of each worker, a line each, once the last has started on its tasks.
  std::string seats_under(const std::string& before, int workers) const {
    return run(before +
               " ssandpile -s 2000 --frames f -r 1 & for i in $(seq 200); do [ -f f/frame-000001.png ] && "
               "break; sleep 0.05; done;"
               "for n in $(seq 0 " +
               std::to_string(workers) +
               "); do grep -lx \"CPU $n\" /proc/$!/task/*/comm | sed 's/comm$/status/' |"
               "xargs -r grep Cpus_allowed_list | cut -f 2; done; kill $!; wait; rm -r f")
        .out;
  }
};

// For tests of how many workers there are when nobody says.
struct NoNumberOfWorkers : Cached {
  NoNumberOfWorkers() { environment.unset("STARPU_NCPU"); }

  runtime::ScopedEnvironment environment;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(environment_apps, Cached)

BOOST_AUTO_TEST_CASE(a_damaged_cache_costs_only_a_calibration) {
  json(job);
  const std::vector<fs::path> all = files();
  BOOST_TEST_REQUIRE(all.size() >= 7U);
  Random random(5);
  for (const fs::path& file : all) {
    const std::string whole = read_file(file);
    std::vector<std::string> damaged{"", whole.substr(0, whole.size() / 2),
                                     whole.substr(0, whole.find('\n') + 1), std::string(whole.size(), '\0')};
    for (int trial = 0; trial < 4; ++trial)
      damaged.emplace_back(whole)[random.between(0, std::ssize(whole) - 1)] =
          random.pick<char>({'9', '-', 'x', '\n', '#'});
    for (const std::string& text : damaged) {
      write_file(file, text);
      BOOST_TEST(json(job)["grains"] == 2136, file << " as " << text);
    }
    fs::remove(file);
    fs::create_directory(file);
    BOOST_TEST(json(job)["grains"] == 2136);
    fs::remove(file);
  }
}

BOOST_AUTO_TEST_CASE(a_whole_cache_is_used_and_a_cut_model_is_not) {
  json(job);
  const auto model = [&] { return run("cat codelets/*/scree_ssandpile_bits.*").out; };
  const std::string first = model();
  BOOST_TEST(runtime::is_whole_model(first));
  for (std::size_t length = 0; length + 3 < first.size(); ++length)
    BOOST_TEST_REQUIRE(!runtime::is_whole_model(first.substr(0, length)));

  run("for f in bus/*.config; do echo '# kept' >>$f; done; echo junk >codelets/45/other.$(ls bus | sed -n "
      "'s/.config//p')");
  json(job);
  BOOST_TEST(run("tail -n 1 bus/*.config; cat codelets/45/other.*").out == "# kept\njunk\n");
  const auto most_samples = [&] {
    return std::stoi(
        run("grep -hE '^[0-9a-f]{8}\\s' codelets/*/scree_ssandpile_bits.* | cut -f 8 | sort -n | tail -n 1")
            .out);
  };
  const int samples = most_samples();
  json("STARPU_CALIBRATE=1 " + job);
  BOOST_TEST(most_samples() > samples);
}

BOOST_AUTO_TEST_CASE(first_runs_at_once_all_succeed_and_leave_nothing_else) {
  BOOST_TEST(run("for i in $(seq 16); do (" + job + " 2>/dev/null || echo failed) & done; wait").out == "");
  run("STARPU_PERF_MODEL_DIR=$PWD timeout -s KILL 0.3 ssandpile -s 2000; true");
  json(job);
  BOOST_TEST(folder.names() == (std::set<std::string>{"bus", "codelets"}));
}

BOOST_FIXTURE_TEST_CASE(workers_fill_the_cores_that_the_process_has, NoNumberOfWorkers,
                        *boost::unit_test::precondition(has_two_cores)) {
  for (const std::string binding : {"OMP_PLACES=cores", "OMP_PROC_BIND=true",
                                    "OMP_PROC_BIND=master OMP_PLACES=threads", "GOMP_CPU_AFFINITY='1 0'"}) {
    BOOST_TEST(json(binding + " taskset -c 0,1 asandpile -s 32")["workers"] == 2, binding);
  }
  BOOST_TEST(json("OMP_PLACES=cores taskset -c 1 asandpile -s 32")["workers"] == 1);
  BOOST_TEST(seats_under("OMP_PLACES=cores taskset -c 0,1", 2) == "0\n1\n");
  BOOST_TEST(seats_under("taskset -c 1", 2) == "1\n");
  // Here CPUs 0 and 1 are the first and the third.
  BOOST_TEST(
      seats_under("HWLOC_THISSYSTEM=1 HWLOC_SYNTHETIC='pack:2 core:2 pu:1(indexes=0,2,1,3)' taskset -c 0,1",
                  2) == "0\n1\n");
}

BOOST_FIXTURE_TEST_CASE(starpus_variables_place_the_workers, NoNumberOfWorkers,
                        *boost::unit_test::precondition(has_two_cores)) {
  const std::string machine = "HWLOC_THISSYSTEM=1 HWLOC_SYNTHETIC='core:2 pu:1' ";
  BOOST_TEST(seats_under(machine + "STARPU_NCPU=1 STARPU_WORKERS_CPUID=1", 2) == "1\n");
  BOOST_TEST(seats_under(machine + "STARPU_NCPU=2 STARPU_WORKERS_COREID='1 0'", 2) == "1\n0\n");
  BOOST_TEST(json(machine + "STARPU_WORKERS_GETBIND=0 taskset -c 1 asandpile -s 32")["workers"] == 2);
  BOOST_TEST(json("STARPU_RESERVE_NCPU=1 taskset -c 0,1 asandpile -s 32")["workers"] == 1);
  BOOST_TEST(json("STARPU_MAIN_THREAD_BIND=1 taskset -c 0,1 asandpile -s 32")["workers"] == 1);
  BOOST_TEST(
      json("HWLOC_THISSYSTEM=1 HWLOC_SYNTHETIC='core:1 pu:2' STARPU_NTHREADS_PER_CORE=2 asandpile -s 32")
          ["workers"] == 2);
}

BOOST_AUTO_TEST_CASE(a_variable_that_cannot_work_is_refused_by_name) {
  for (const std::string setting :
       {"STARPU_DISABLE_KERNELS=1", "STARPU_CALIBRATE=yes", "STARPU_SCHED_BETA=x", "STARPU_WORKERS_CPUID=a",
        "STARPU_LIMIT_MAX_SUBMITTED_TASKS=4", "STARPU_NTHREADS_PER_CORE=99", "STARPU_MAIN_THREAD_CPUID=99999",
        "STARPU_SCHED_LIB=./none.so", "STARPU_BUS_STATS_FILE=no/such", "STARPU_NCPU=0"}) {
    check_refused(setting + " avalanches", setting.substr(0, setting.find('=')));
  }
  BOOST_TEST(
      json(
          "STARPU_NTHREADS_PER_CORE= STARPU_ROOT=/opt STARPU_WATCHDOG_TIMEOUT=0 asandpile -s 32")["grains"] ==
      2136);
}

BOOST_AUTO_TEST_CASE(the_policy_that_ran_is_reported) {
  BOOST_TEST(json("asandpile -s 32 --sched heft")["policy"] == "dmda");
  BOOST_TEST(json("asandpile -s 32 --sched modular-heft")["policy"] == "modular-heft");
  const std::string library = std::string("STARPU_SCHED_LIB=") + kPlugins + "own_scheduler.so ";
  BOOST_TEST(json(library + "STARPU_SCHED=own asandpile -s 32 -ts 8")["policy"] == "own");
  BOOST_TEST(json(library + "asandpile -s 32 --sched dmda")["policy"] == "dmda");
}

BOOST_AUTO_TEST_CASE(devices_follow_starpus_variables, *boost::unit_test::precondition(has_opencl)) {
  const auto alone =
      json("STARPU_NCPU=0 STARPU_BUS_STATS=1 STARPU_BUS_STATS_FILE=bus.txt wave2d -s 255 -i 4");
  BOOST_TEST(alone["workers"] == 0);
  // A mebibyte each way.
  BOOST_TEST(alone["bytes_moved"] == 2 << 20);
  BOOST_TEST(read_file(folder / "bus.txt").find("Total transfers: 0.0020 GB") != std::string::npos);
  BOOST_TEST(json("STARPU_OPENCL_ON_CPUS=1 wave2d -s 8 -i 0")["devices"].get<std::string>().find("opencl") !=
             std::string::npos);
  BOOST_TEST(json("asandpile -s 300 -ts 160 --sched heteroprio --devices cpu,opencl")["grains"] == 215944);
}

BOOST_AUTO_TEST_CASE(a_device_with_a_long_name_is_left_out, *boost::unit_test::precondition(has_opencl)) {
  const std::string shim = std::string("STARPU_PERF_MODEL_DIR=$PWD LD_PRELOAD=") + kPlugins + "long_name.so ";
  for (const std::string& job : {shim + "wave2d -s 8", "AS_GPU=1 " + shim + "wave2d -s 8"}) {
    check_refused(job + " --devices cpu,opencl", "63 characters");
    const Finished unasked = run("rm -rf bus; STARPU_OPENCL_ON_CPUS=1 " + job);
    BOOST_TEST(unasked.status == 0, unasked.err);
    BOOST_TEST(unasked.err.find("can't be used") != std::string::npos);
  }
}

BOOST_AUTO_TEST_CASE(an_unfit_device_leaves_the_others_working, *boost::unit_test::precondition(has_opencl)) {
  const std::string wave = "wave2d -s 600 -ts 301 -i 4";
  const Finished finished =
      run("POCL_DEVICES='pthread pthread' STARPU_HOSTNAME=two STARPU_LIMIT_OPENCL_0_MEM=1 " + wave +
          " --devices opencl --sched eager --json");
  BOOST_TEST_REQUIRE(finished.status == 0, finished.err);
  BOOST_TEST(finished.err.find("left out") != std::string::npos);
  BOOST_TEST(nlohmann::json::parse(finished.out)["energy"] == json(wave)["energy"]);
}

BOOST_AUTO_TEST_CASE(a_dense_run_keeps_rows_of_tiles_on_their_numa_nodes,
                     *boost::unit_test::precondition(has_cores_for_a_team)) {
  const std::string job = "wave2d -s 255 -ts 64 -i 64 --depth 4 --devices cpu";
  const auto report = json("env -u STARPU_NCPU HWLOC_SYNTHETIC='numa:2 core:1 pu:1' " + job + " -t");
  BOOST_TEST(report["energy"] == json(job)["energy"]);
  BOOST_TEST(run("awk '$1 == 7 && $10 >= 0 { print $4, int($7 / 128) }' trace.paje | sort -u").out ==
             "w0 0\nw1 1\n");
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(launcher_apps, Shell, *boost::unit_test::precondition(has_mpi))

BOOST_AUTO_TEST_CASE(ranks_with_different_jobs_are_refused) {
  run("mkdir a b; echo 1 2 3 4 >a/in.txt; echo 1 2 3 5 >b/in.txt; cp a/in.txt same.txt");
  const auto pair = [&](const std::string& first, const std::string& second) {
    return run(mpirun(1) + first + " : -np 1 " + second);
  };
  for (const auto& [first, second] : std::vector<std::pair<std::string, std::string>>{
           {"asandpile -s 32 --fill 4", "asandpile -s 32 --fill 5"},
           {"percolation --seed 1", "percolation --seed 2"},
           {"wave2d --output a.npy", "wave2d"},
           {"asandpile -s 32", "ssandpile -s 32"},
           {"-wdir a asandpile --input in.txt", "-wdir b asandpile --input in.txt"}}) {
    const Finished finished = pair(first, second);
    BOOST_TEST(finished.status == 2, first);
    BOOST_TEST(finished.err.find("--no-mpi") != std::string::npos, finished.err);
  }
  BOOST_TEST(!fs::exists(folder / "a.npy"));
  BOOST_TEST(pair("asandpile --input a/in.txt --workers 1 -i 0 --output -",
                  "asandpile -i 0 --output - --input same.txt --workers 2")
                 .out == "1 2 3 4\n");
}

BOOST_AUTO_TEST_CASE(a_task_farm_runs_a_job_in_each_process) {
  const std::string job = "asandpile --no-mpi --cells 2x1 -i 0 --fill ";
  BOOST_TEST(run(mpirun(1) + job + "1 --output a.txt : -np 1 " + job + "2 --output b.txt").status == 0);
  BOOST_TEST(run("cat a.txt b.txt").out == "1 1\n2 2\n");
}

BOOST_AUTO_TEST_CASE(another_mpis_launcher_is_refused) {
  check_refused("MV2_COMM_WORLD_SIZE=4 asandpile -s 32 --output a.npy", "MV2_COMM_WORLD_SIZE=4");
  check_refused("PMI_SIZE=4 asandpile -s 32 --output a.npy", "--no-mpi");
  BOOST_TEST(folder.names().empty());
  BOOST_TEST(json("PMI_SIZE=4 asandpile -s 32 --no-mpi")["ranks"] == 1);
}

BOOST_AUTO_TEST_CASE(ranks_that_share_cores_form_no_teams, *boost::unit_test::precondition(has_two_cores)) {
  const auto result =
      json(mpirun(2) + "taskset -c 0,1 ssandpile -s 200 -ts 64 -i 100 --workers 2 --sched peager");
  BOOST_TEST(result["team_tasks"] == 0);
  BOOST_TEST(result["grains"] == json("ssandpile -s 200 -i 100")["grains"]);
}

BOOST_AUTO_TEST_CASE(a_narrow_picture_takes_no_tasks) {
  const std::string job = "percolation -p 0.8 --width 1000 --height 700 --replicas 9 --start single";
  BOOST_TEST(json(mpirun(2) + job + " --output two.png")["tasks"] == json(mpirun(2) + job)["tasks"]);
  json(job + " --output one.png");
  BOOST_TEST(read_file(folder / "one.png") == read_file(folder / "two.png"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
