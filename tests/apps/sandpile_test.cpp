#include <boost/test/unit_test.hpp>

#include "apps/common/numbers.hpp"
#include "scree/geometry/error.hpp"
#include "tests/support/answers.hpp"
#include "tests/support/command.hpp"
#include "tests/support/png.hpp"

namespace scree::test {
namespace {

const std::string kHashAt32 = kAnswers[0].hash;

}  // namespace

BOOST_FIXTURE_TEST_SUITE(sandpile_apps, Shell)

BOOST_AUTO_TEST_CASE(numbers_are_read_exactly) {
  for (const char* text : {"1048576", "2^20", "1.048576e6", "1048576.0", "1.048576E+06"}) {
    BOOST_TEST(apps::parse_count(text, "-n") == 1048576);
  }
  BOOST_TEST(apps::parse_count("4611686018427387903", "-n") == (Index{1} << 62) - 1);
  for (const char* text :
       {"", "-1", "1.5", "1e", "2^", "1e-3", "2^63", "1e99999999999999999999", "nan", "4 "}) {
    BOOST_CHECK_THROW(apps::parse_count(text, "-n"), InputError);
  }
}

BOOST_AUTO_TEST_CASE(prints_easypaps_three_lines_and_writes_nothing) {
  const Finished finished = run("ssandpile -n -s 32");
  const std::string two_lines =
      "Using kernel [ssandPile], variant [starpu], tiling [bits]\nComputation completed after 242 "
      "iterations\n";
  BOOST_TEST(finished.status == 0);
  BOOST_TEST(finished.out == "");
  BOOST_TEST_REQUIRE(finished.err.starts_with(two_lines));
  BOOST_TEST(finished.err.find_first_not_of("0123456789.", two_lines.size()) == finished.err.size() - 1);
  BOOST_TEST(folder.names().empty());
}

BOOST_AUTO_TEST_CASE(flags_reach_the_run) {
  const auto result =
      json("ssandpile -s 32 -sh -ts 9 -th 7 --depth 3 -wt avx -v starpu --workers 2 --sched heft");
  const nlohmann::json expected{
      {"hash", kHashAt32}, {"iterations", 242}, {"grains", 2136},  {"stable", true}, {"tile_width", 9},
      {"tile_height", 7},  {"depth", 3},        {"tiling", "avx"}, {"workers", 2},   {"scheduler", "heft"}};
  for (const auto& item : expected.items()) BOOST_TEST(result[item.key()] == item.value());
  BOOST_TEST(result["tasks"]["cpu"].get<int>() > 100);
  BOOST_TEST(json("ssandpile -s 32 -i 100")["stable"] == false);
  BOOST_TEST(json("asandpile --cells 30 --fill 4 -sh --no-head-start")["hash"] == kHashAt32);
  BOOST_TEST(json("asandpile -s 32 --pile 1e5 -sh")["hash"] == json("asandpile -s 32 -a big -sh")["hash"]);
  BOOST_TEST(json("asandpile --cells 5x3 --fill 1 --pile 2")["grains"] == 17);
  BOOST_TEST(json("asandpile -s 32 -ts 1 -sh")["hash"] == kHashAt32);
}

BOOST_AUTO_TEST_CASE(flags_beat_starpus_variables) {
  const std::string command = "STARPU_SCHED=dmda STARPU_NCPU=1 asandpile -s 32";
  BOOST_TEST(json(command)["scheduler"] == "dmda");
  BOOST_TEST(json(command)["workers"] == 1);
  BOOST_TEST(json(command + " --sched eager")["scheduler"] == "eager");
  BOOST_TEST(json(command + " --workers 2")["workers"] == 2);
}

BOOST_AUTO_TEST_CASE(writes_each_output_and_the_dump) {
  json("ssandpile -s 32 -du --output a.PNG --output b.npy");
  BOOST_TEST(io::hash_of(read_png(folder / "a.PNG")) == kHashAt32);
  BOOST_TEST(io::hash_of(read_png(folder / "dump-ssandPile-starpu-dim-32-iter-242.png")) == kHashAt32);
  BOOST_TEST(read_file(folder / "b.npy").size() == 128U + 30 * 30);
  BOOST_TEST(folder.names().size() == 3U);

  json("ssandpile --cells 3x1 --pile 9 -i 1 --output c.npy");
  BOOST_TEST(read_file(folder / "c.npy").substr(128) == "\2\1\2");
}

BOOST_AUTO_TEST_CASE(a_run_goes_on_from_its_own_output) {
  json("ssandpile -s 32 -i 100 --output part.npy");
  const auto rest = json("ssandpile --input part.npy -sh");
  BOOST_TEST(rest["iterations"] == 142);
  BOOST_TEST(rest["hash"] == kHashAt32);
}

BOOST_AUTO_TEST_CASE(the_odometer_is_the_same_however_it_is_reached) {
  const auto guessed = json("asandpile -s 512 --verify --odometer a.npy --odometer a.png");
  BOOST_TEST(guessed["head_start"] == true);
  BOOST_TEST(guessed["topplings"] == 3989815624);
  BOOST_TEST(json("asandpile -s 512 --no-head-start --odometer b.npy")["head_start"] == false);
  json("ssandpile -s 512 --odometer c.npy");
  BOOST_TEST(run("cmp a.npy b.npy && cmp a.npy c.npy").status == 0);
  BOOST_TEST(read_file(folder / "a.npy").size() == 128U + 8 * 510 * 510);
  BOOST_TEST(read_png(folder / "a.png").extent.width == 512);

  BOOST_TEST(json("asandpile --identity --cells 11 --verify")["grains"] == 244);
  BOOST_TEST(run("asandpile --pile 2^17 --verify").out == "Verified: 305502617 topplings\n");
  BOOST_TEST(json("asandpile --cells 20 --pile 2^62 --verify")["topplings"].get<double>() > 0x1p64);
}

BOOST_AUTO_TEST_CASE(bad_input_gets_one_sentence) {
  const std::vector<std::pair<std::string, std::string>> cases{{"-s 2", "-s"},
                                                               {"-s -5", "-s"},
                                                               {"-s 12x", "12x"},
                                                               {"-s", "--size"},
                                                               {"--cells 0", "--cells"},
                                                               {"-s 8 --cells 8", "--cells"},
                                                               {"-s 1e7", "memory"},
                                                               {"-s 1e7 --no-head-start", "memory"},
                                                               {"-s 2^40", "2^30"},
                                                               {"-s 16000 -ts 2 -a big -i 9", "memory"},
                                                               {"-a nope", "spirals"},
                                                               {"-a big --fill 3", "--fill"},
                                                               {"--fill 2^60", "2^62"},
                                                               {"-s 9 --fill 1 --pile 2^62", "2^62"},
                                                               {"-i 1.5", "1.5"},
                                                               {"-ts 0", "-ts"},
                                                               {"--depth 0", "--depth"},
                                                               {"--workers 0", "--workers"},
                                                               {"--sched nope", "dmdas"},
                                                               {"-wt nope", "bits"},
                                                               {"-v nope", "starpu"},
                                                               {"--output a.jpg", ".png"},
                                                               {"--output missing/a.png", "missing/a.png"},
                                                               {"--odometer a.jpg", ".npy"},
                                                               {"--input missing.npy", "missing.npy"},
                                                               {"--origin centre", "--origin"},
                                                               {"--identity --pile 4", "--identity"},
                                                               {"--identity -i 4", "limit"},
                                                               {"--identity --cells 1e6", "TiB"},
                                                               {"--pile 2^45", "TiB"},
                                                               {"--pile 2^62", "memory"},
                                                               {"--pile 9 --fill 3", "size"},
                                                               {"--nope", "--nope"},
                                                               {"512", "512"}};
  for (const auto& [flags, naming] : cases) check_refused("asandpile " + flags, naming);
  check_refused("STARPU_SCHED=nope ssandpile", "nope");
  check_refused("STARPU_NCPU=two ssandpile", "STARPU_NCPU");
  BOOST_TEST(folder.names().empty());
}

BOOST_AUTO_TEST_CASE(a_failed_write_leaves_the_older_file) {
  write_file(folder / "a.npy", "old");
  const Finished finished = run("ulimit -f 200; ssandpile -s 1000 -i 1 --output a.npy");
  BOOST_TEST(finished.status == 1);
  BOOST_TEST(finished.err.find("a.npy") != std::string::npos);
  BOOST_TEST(read_file(folder / "a.npy") == "old");
  BOOST_TEST(folder.names().size() == 1U);
}

BOOST_AUTO_TEST_CASE(needs_no_home) {
  const std::string bare = "unset STARPU_PERF_MODEL_DIR XDG_CACHE_HOME STARPU_HOME; TMPDIR=$PWD ";
  BOOST_TEST(json(bare + "HOME=/dev/null/home asandpile -s 32 --sched dmda")["grains"] == 2136);
  BOOST_TEST(folder.names().empty());
}

BOOST_AUTO_TEST_CASE(keeps_a_performance_model) {
  json("STARPU_PERF_MODEL_DIR=$PWD ssandpile -s 64 -ts 16 --sched dmda");
  BOOST_TEST(run("ls codelets/*/scree_ssandpile_bits.*").status == 0);
}

BOOST_AUTO_TEST_CASE(says_when_starpu_caps_the_workers) {
  const Finished finished = run("asandpile -s 32 --workers 100000 --json");
  BOOST_TEST(finished.status == 0);
  BOOST_TEST(finished.err.find("--enable-maxcpus") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(has_help_and_a_version) {
  BOOST_TEST(run("asandpile --help").out.find("Examples:") != std::string::npos);
  BOOST_TEST(run("ssandpile --version").out.find("back ends: cpu") != std::string::npos);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
