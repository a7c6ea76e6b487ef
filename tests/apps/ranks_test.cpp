// Real mpirun, on this machine.
#include <numeric>

#include "scree/geometry/ownership.hpp"
#include "tests/support/answers.hpp"
#include "tests/support/command.hpp"
#include "tests/support/ranks.hpp"

namespace scree::test {
namespace {

const std::string kSoak = SCREE_BUILD_DIR "/tests/soak/soak ";

// Runs it alone and on ranks, each in a folder of its own, and compares every file and these keys.
void check_same_on_ranks(const Shell& shell, Index ranks, const std::string& command,
                         const std::vector<std::string>& keys) {
  BOOST_TEST_CONTEXT(ranks << " ranks: " << command) {
    const auto alone = shell.json("rm -rf one many && mkdir one many && cd one && " + command);
    const auto shared = shell.json("cd many && " + mpirun(ranks) + command);
    BOOST_TEST(shared["ranks"] == ranks);
    for (const std::string& key : keys) BOOST_TEST(shared.at(key) == alone.at(key));
    BOOST_TEST(shell.run("diff -r one many").status == 0);
  }
}

Index occurrences(const std::string& text, const std::string& part) {
  Index count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(ranks_apps, Shell, *boost::unit_test::precondition(has_mpi))

BOOST_AUTO_TEST_CASE(random_settings_match_the_references) {
  for (const Index ranks : {2, 3, 4}) {
    const Finished finished = run(mpirun(ranks) + kSoak + "40 " + std::to_string(100 * ranks));
    BOOST_TEST(finished.out == "40 trials on " + std::to_string(ranks) + " ranks: all right\n", finished.err);
  }
}

BOOST_AUTO_TEST_CASE(the_head_start_gives_the_known_answer) {
  const Answer& answer = kAnswers[5];
  const auto result = json(mpirun(4) + "asandpile -s 1024 -sh --verify");
  BOOST_TEST(result["head_start"] == true);
  BOOST_TEST(result["hash"] == answer.hash);
  BOOST_TEST(result["topplings"] == answer.topplings);
  BOOST_TEST(result["rank_grid"] == nlohmann::json({2, 2}));
  for (const auto& updates : result["rank_updates"]) BOOST_TEST(updates.get<double>() > 1e8);
}

BOOST_AUTO_TEST_CASE(blocks_lie_as_suits_the_grid) {
  const auto rank_grid = [this](const std::string& command) { return json(command)["rank_grid"].dump(); };
  BOOST_TEST(rank_grid("ssandpile -s 8") == "[1,1]");
  BOOST_TEST(rank_grid(mpirun(6) + "wave2d -s 300x200 -i 1") == "[3,2]");
  BOOST_TEST(rank_grid(mpirun(4) + "percolation --width 9000 --replicas 2 --height 9") == "[2,2]");
  BOOST_TEST(rank_grid(mpirun(2) + "avalanches --cells 8 --drops 99") == "[1,2]");
}

BOOST_AUTO_TEST_CASE(no_rank_maps_the_whole_grid) {
  // The sheet takes 1.6 GB. The limit is on data, since CUDA's libraries map a gigabyte of code.
  const std::string job = "sh -c 'ulimit -d 1400000; exec wave2d -s 10000 -i 2 --workers 1'";
  const Finished finished = run(mpirun(4) + job);
  BOOST_TEST(finished.status == 0, finished.err);
  BOOST_TEST(run(job).status == 2);
}

BOOST_AUTO_TEST_CASE(files_are_the_single_process_s) {
  check_same_on_ranks(*this, 3, "asandpile --pile 2^18 --output a.png --output a.xyz --odometer u.npy -du",
                      {"grains", "iterations"});
  check_same_on_ranks(*this, 2, "asandpile --identity --cells 400x333 --output a.csv",
                      {"grains", "iterations"});
  check_same_on_ranks(*this, 4, "ssandpile -s 5 --output a.npy", {"iterations"});
  check_same_on_ranks(
      *this, 4,
      "wave2d -s 90x70 --round --strike 30,40 -i 300 -ts 25 --probe 20,40 --probe 50,50 --every 200 "
      "--output y.npy --output y.png --probe-output p.csv --wav p.wav",
      {"energy"});
  check_same_on_ranks(*this, 4,
                      "wave2d --plate -s 60x50 --high-decay 1 -i 2000 -ts 25 --output y.npy --output y.png "
                      "--wav p.wav --spectrum s.csv",
                      {"energy"});
  check_same_on_ranks(*this, 2, "wave2d --plate -s 40 --round --chladni 300 --output y.png", {"mode_hz"});
  check_same_on_ranks(
      *this, 4, "percolation --width 30000 --height 300 --start single -p 0.8 --output d.csv --output d.png",
      {"spread"});
  check_same_on_ranks(*this, 3,
                      "avalanches --cells 20 --drops 3000 --output h.csv --output h.png --log log.csv",
                      {"mean_topplings"});
  check_same_on_ranks(*this, 2, "percolation --width 300 --replicas 301 --output d.csv",
                      {"density", "density_error"});
}

BOOST_AUTO_TEST_CASE(standard_input_reaches_every_rank) {
  const Finished finished = run("printf '0,0,0,0\\n0,0,0,0\\n0,0,4,0\\n0,0,0,0\\n' | " + mpirun(2) +
                                "asandpile --input - --output - --output-format csv");
  BOOST_TEST(finished.out == "0,0,0,0\n0,0,1,0\n0,1,0,1\n0,0,1,0\n", finished.out << finished.err);
}

BOOST_AUTO_TEST_CASE(ownership_follows_sparse_work) {
  write_file(folder / "pile.xyz", "200 150 100000\n");
  for (const char* start :
       {"-s 512 -a alea", "-s 2048 -a alea", "--cells 1000 --input pile.xyz --no-head-start"}) {
    const std::vector<double> work = json(mpirun(4) + "asandpile " + start)["rank_updates"];
    BOOST_TEST(*std::max_element(work.begin(), work.end()) <=
                   1.3 * std::accumulate(work.begin(), work.end(), 0.0) / 4,
               start);
  }
}

BOOST_AUTO_TEST_CASE(deeper_ghosts_mean_fewer_messages) {
  const auto messages = [this](const std::string& depth) {
    return json(mpirun(2) + "wave2d -s 127 -i 64 -tw 128 -th 64 --depth " + depth)["messages"].get<Index>();
  };
  // Each rank sends an edge and an activity message a round, and a last message to find that all is done.
  BOOST_TEST(messages("1") == 2 * (2 * 64 + 1));
  BOOST_TEST(messages("16") == 2 * (2 * 4 + 1));
}

BOOST_AUTO_TEST_CASE(cpu_and_opencl_mix_in_a_rank, *boost::unit_test::precondition(has_opencl)) {
  const auto result =
      json(mpirun(2) + "ssandpile -s 64 -ts 16 -sh --devices cpu,opencl --workers 1 --sched eager");
  BOOST_TEST(result["hash"] == kAnswers[1].hash);
  BOOST_TEST(result["iterations"] == kAnswers[1].synchronous_iterations);
  BOOST_TEST(std::min(result["tasks"]["cpu"].get<int>(), result["tasks"]["opencl"].get<int>()) > 0);
}

BOOST_AUTO_TEST_CASE(the_head_start_is_proven_with_no_cpu_worker,
                     *boost::unit_test::precondition(has_opencl)) {
  const std::string command = "asandpile --identity --cells 130 -sh";
  const auto result = json(mpirun(2) + command + " -o");
  BOOST_TEST(result["head_start"] == true);
  BOOST_TEST(result["hash"] == json(command)["hash"]);
}

BOOST_AUTO_TEST_CASE(bad_input_is_said_once) {
  for (const char* flags : {"--nope", "--output missing/a.png", "--input missing.npy", "-s 64 -v omp"}) {
    const Finished finished = run(mpirun(3) + "asandpile " + flags);
    BOOST_TEST(finished.status == 2);
    BOOST_TEST(occurrences(finished.err, "asandpile: ") == 1, finished.err);
  }
}

// Without its ending the others, each of these would run into the time limit, whose status is 124.
BOOST_AUTO_TEST_CASE(one_rank_s_failure_ends_all_and_leaves_no_file) {
  const std::string job = " wave2d -s 600 -i 1e9 --output y.npy --probe-output p.csv";
  const Finished refused =
      run(mpirun(3) + "sh -c '[ ${OMPI_COMM_WORLD_RANK-$PMI_RANK} != 1 ] || set -- --nope; exec" + job +
          " \"$@\"' sh");
  BOOST_TEST(refused.status == 2);
  BOOST_TEST(occurrences(refused.err, "wave2d: On rank 1: '--nope'") == 1, refused.err);

  const Finished killed =
      run(mpirun(3) + "sh -c '[ ${OMPI_COMM_WORLD_RANK-$PMI_RANK} != 2 ] || (sleep 1.5; kill -9 $$) & exec" +
          job + "'");
  BOOST_TEST(killed.status % 128 == 9);

  const Finished full = run(mpirun(2) + "sh -c 'ulimit -f 12000; exec wave2d -s 1500 -i 1 --output y.npy'");
  BOOST_TEST(full.status == 1);
  BOOST_TEST(occurrences(full.err, "Can't write 'y.npy'") == 1, full.err);
  BOOST_TEST(folder.names().empty());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
