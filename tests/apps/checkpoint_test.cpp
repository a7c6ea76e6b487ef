#include "tests/support/answers.hpp"
#include "tests/support/command.hpp"
#include "tests/support/ranks.hpp"

namespace scree::test {
namespace {

// Sends the signal once the run has saved for the first time, and gives its status.
std::string interrupted(const std::string& command, const std::string& signal) {
  return "rm -f run.ckpt; " + command + " --checkpoint run.ckpt --checkpoint-every 0.01 & " +
         "while kill -0 $! && [ ! -f run.ckpt ]; do sleep 0.005; done; kill -" + signal + " $!; wait $!";
}

// The files of the stopped and resumed run must be those of one that never stopped.
void check_resumes(const Shell& shell, const std::string& command, const std::string& signal, int status,
                   const std::string& resumed) {
  BOOST_TEST_CONTEXT(command) {
    BOOST_TEST_REQUIRE(
        shell.run("rm -rf whole parts && mkdir whole parts && cd whole && " + command).status == 0);
    const Finished stopped = shell.run("cd parts; " + interrupted(command, signal));
    BOOST_TEST(stopped.status == status, stopped.status << stopped.err);
    const Finished finished =
        shell.run("cd parts && " + resumed + " --resume run.ckpt && rm -f run.ckpt .scree-*");
    BOOST_TEST(finished.status == 0, finished.err);
    BOOST_TEST(shell.run("diff -r whole parts").status == 0);
  }
}

const std::string kLongWave =
    "wave2d -s 300 -i 20000 --strike 100,100 --output y.npy --probe 9,9 --probe-output p.csv --wav p.wav";
const std::string kLongPile = "asandpile --pile 2^21 --output a.npy --odometer u.npy";
const std::string kLongRings =
    "percolation --sweep 0.7:0.72:3 --width 4000 --height 30000 --replicas 16 --output d.csv";

}  // namespace

BOOST_FIXTURE_TEST_SUITE(checkpoint_apps, Shell)

BOOST_AUTO_TEST_CASE(a_plate_resumes_only_as_the_same_plate) {
  const std::string plate = "wave2d --plate -s 30 --high-decay 1 ";
  json(plate + "-i 900 --wav whole.wav --output whole.npy");
  json(plate + "-i 333 --wav part.wav --checkpoint a.ckpt");
  json(plate + "-i 900 --wav part.wav --output part.npy --resume a.ckpt -ts 12");
  BOOST_TEST(run("cmp whole.wav part.wav && cmp whole.npy part.npy").status == 0);
  for (const char* other : {"--edges clamped", "--high-frequency 900"})
    check_refused(plate + "-i 900 --wav part.wav --resume a.ckpt " + other, "a.ckpt");
}

BOOST_AUTO_TEST_CASE(a_stopped_run_resumes_with_other_settings) {
  check_resumes(*this, kLongWave, "TERM", 143, kLongWave + " -ts 100 --depth 7 --workers 1");
  check_resumes(*this, kLongPile, "INT", 130, kLongPile + " -ts 300");
  check_resumes(*this, kLongRings, "TERM", 143, kLongRings + " -th 3");
  const std::string drops = "avalanches --cells 64 --drops 4e5 --output h.csv --output h.png";
  check_resumes(*this, drops, "INT", 130, drops + " --workers 1");
  const std::string sweeps = "ssandpile -s 700 -du";
  check_resumes(*this, sweeps, "KILL", 137, sweeps + " -ts 400 --sched dmda");
}

BOOST_AUTO_TEST_CASE(and_on_other_ranks, *boost::unit_test::precondition(has_mpi)) {
  check_resumes(*this, kLongWave, "TERM", 143,
                mpirun(2) + kLongWave + " --checkpoint run.ckpt --checkpoint-every 0.1");
  check_resumes(*this, kLongPile, "KILL", 137, mpirun(3) + kLongPile);
  BOOST_TEST(run(mpirun(3) + "ssandpile -s 64 -ts 20 -i 500 --checkpoint part.ckpt").status == 0);
  BOOST_TEST(json("ssandpile -s 64 -sh --resume part.ckpt")["hash"] == kAnswers[1].hash);
}

BOOST_AUTO_TEST_CASE(one_of_version_1_still_opens) {
  const std::string resume =
      "ssandpile -s 32 -sh --resume " SCREE_SOURCE_DIR "/tests/data/ssandpile-32-at-100.v1.ckpt";
  const auto result = json(resume);
  BOOST_TEST(result["hash"] == kAnswers[0].hash);
  BOOST_TEST(result["iterations"] == 242);
  check_refused(resume + " -i 99", "already at iteration 100");
}

BOOST_AUTO_TEST_CASE(so_does_that_of_every_other_app) {
  for (const std::string command :
       {"asandpile --cells 130 --identity --output a.npy", "wave2d -s 8 -i 20 --output a.npy",
        "percolation -p 0.9 --width 64 --height 2e7", "avalanches --cells 8 --drops 1e6 --chains 2"}) {
    const std::string app = command.substr(0, command.find(' '));
    const auto outcome = [&](const std::string& flags) {
      write_file(folder / "a.npy", "");
      const auto result = json(command + flags);
      return read_file(folder / "a.npy") + std::to_string(result.value("density", 0.0));
    };
    BOOST_TEST((outcome(" --resume " SCREE_SOURCE_DIR "/tests/data/" + app + ".v1.ckpt") == outcome("")),
               app);
  }
}

BOOST_AUTO_TEST_CASE(a_damaged_or_foreign_one_is_refused_by_name) {
  BOOST_TEST_REQUIRE(run("ssandpile -s 12 -i 5 --checkpoint good.ckpt").status == 0);
  const std::string good = read_file(folder / "good.ckpt");
  for (std::size_t at = 0; at < good.size(); at += 13) {
    std::string bad = good;
    bad[at] ^= 0x40;
    write_file(folder / "bad.ckpt", at % 2 == 0 ? bad : good.substr(0, at));
    check_refused("ssandpile -s 12 --resume bad.ckpt", "'bad.ckpt'");
  }
  check_refused("ssandpile -s 13 --resume good.ckpt", "'ssandpile --cells 10x10 -a 4partout'");
  check_refused("wave2d --resume good.ckpt", "good.ckpt");
  check_refused("ssandpile --resume none.ckpt", "none.ckpt");
  check_refused("ssandpile --checkpoint missing/a.ckpt", "missing/a.ckpt");
  check_refused("ssandpile --checkpoint-every 5", "--checkpoint");
}

BOOST_AUTO_TEST_CASE(a_failed_save_leaves_the_older_file) {
  BOOST_TEST_REQUIRE(run("wave2d -s 100 -i 5 --checkpoint a.ckpt").status == 0);
  const std::string older = read_file(folder / "a.ckpt");
  const Finished finished = run("ulimit -f 200; wave2d -s 100 -i 9 --resume a.ckpt --checkpoint a.ckpt");
  BOOST_TEST(finished.status == 1);
  BOOST_TEST(finished.err.find("Can't write 'a.ckpt'") != std::string::npos);
  BOOST_TEST((read_file(folder / "a.ckpt") == older));
  BOOST_TEST(folder.names().size() == 1U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
