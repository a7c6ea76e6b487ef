// The library as other programs see it: the examples, a host that starts StarPU or MPI itself, and the
// compiler.
#include <cmath>
#include <numbers>

#include "tests/stencil/programs.hpp"
#include "tests/support/answers.hpp"
#include "tests/support/npy.hpp"

namespace scree::test {
namespace {

struct CheckedPrograms : BuiltPrograms {
  void check_life_and_sandpile(Index ranks) const {
    BOOST_TEST(output_of("examples/life", "", ranks) == "population 116\n");
    const Answer& answer = kAnswers[3];
    BOOST_TEST((answer.start == std::string("4partout") && answer.cells() == Extent{254, 254}));
    BOOST_TEST(output_of("examples/sandpile", "", ranks) ==
               std::to_string(answer.grains) + " grains are left\n");
  }

  void check_host(const std::string& started, Index ranks) const {
    BOOST_TEST(output_of("tests/stencil/host/host", started, ranks) ==
               "right on " + std::to_string(ranks) + "\n");
  }
};

// One axis of the heat example as a sine series: how much of each mode is in the hot cells [first, end).
struct PlateAxis {
  PlateAxis(Index length, Index first, Index end, Index probe) {
    const double unit = std::numbers::pi / static_cast<double>(length + 1);
    for (Index mode = 1; mode <= length; ++mode) {
      const auto sum = [&](Index from, Index to) {
        double total = 0;
        for (Index cell = from; cell < to; ++cell)
          total += std::sin(unit * static_cast<double>(mode * (cell + 1)));
        return total;
      };
      const double share = 2 * sum(first, end) / static_cast<double>(length + 1);
      modes.push_back({2 * std::cos(unit * static_cast<double>(mode)) - 2, share * sum(probe, probe + 1),
                       share * sum(0, length) / static_cast<double>(length)});
    }
  }

  struct Mode {
    double curvature, at_probe, mean;
  };
  std::vector<Mode> modes;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(stencil_programs, CheckedPrograms)

BOOST_AUTO_TEST_CASE(heat_matches_its_sine_series) {
  const PlateAxis down(300, 20, 60, 40);
  const PlateAxis across(400, 180, 220, 200);
  double middle = 20;
  double mean = 20;
  for (const auto& row : down.modes) {
    for (const auto& column : across.modes) {
      const double left = 80 * std::pow(1 + 0.2 * (row.curvature + column.curvature), 1000);
      middle += left * row.at_probe * column.at_probe;
      mean += left * row.mean * column.mean;
    }
  }
  BOOST_TEST(output_of("examples/heat") ==
             "middle " + std::to_string(middle) + ", mean " + std::to_string(mean) + "\n");
  BOOST_TEST(std::abs(doubles_in(read_file(folder / "heat.npy")).at(40 * 400 + 200) - middle) < 1e-9);
}

BOOST_AUTO_TEST_CASE(life_and_the_sandpile_give_their_known_answers) { check_life_and_sandpile(1); }

BOOST_AUTO_TEST_CASE(the_examples_run_on_three_ranks, *boost::unit_test::precondition(has_mpi)) {
  const std::string printed = output_of("examples/heat");
  const std::string plate = read_file(folder / "heat.npy");
  std::filesystem::remove(folder / "heat.npy");
  BOOST_TEST(output_of("examples/heat", "", 3) == printed);
  BOOST_TEST((read_file(folder / "heat.npy") == plate));
  check_life_and_sandpile(3);
}

BOOST_AUTO_TEST_CASE(a_host_uses_it_twice_with_or_without_its_own_starpu) {
  for (const char* started : {"", "starpu"}) check_host(started, 1);
}

BOOST_AUTO_TEST_CASE(a_host_may_start_mpi_too, *boost::unit_test::precondition(has_mpi)) {
  check_host("mpi", 3);
  for (const char* started : {"", "starpu", "mpi starpu", "mpi starpu starpu-mpi"}) check_host(started, 2);
}

BOOST_AUTO_TEST_CASE(a_host_may_give_its_own_communicator, *boost::unit_test::precondition(has_mpi)) {
  BOOST_TEST(output_of("tests/stencil/host/host", "mpi split", 5) == "right on 3\n");
  // The odd rank is alone, and so never starts StarPU-MPI.
  BOOST_TEST(output_of("tests/stencil/host/host", "mpi split", 3) == "right on 2\n");
}

BOOST_AUTO_TEST_CASE(a_call_that_only_some_ranks_make_ends_with_a_sentence,
                     *boost::unit_test::precondition(has_mpi)) {
  output_of("tests/stencil/host/astray", "none", 3);
  for (const auto& [mistake, words] :
       {std::pair("read_rows", "rank 0 is at read_rows and rank 1 at its end"),
        std::pair("write_npy own-mpi", "rank 1 is at write_npy and rank 0 at its end"),
        std::pair("get", "rank 1 at the get of row 1, column 0"),
        std::pair("run", "rank 0 is at the start of a session"), std::pair("sum", "rank 0 is at a gather"),
        std::pair("session", "rank 0 is at reduce and rank 1 at the end of a session"),
        std::pair("advance", "rank 0 is at advance(2) and rank 1 at the update of a field")}) {
    const Finished finished = launch("tests/stencil/host/astray", mistake, 3);
    const std::size_t sentence = finished.err.find("Every rank must make the same calls");
    BOOST_TEST((finished.status == 1 && finished.err.find(words) != std::string::npos &&
                sentence == finished.err.rfind("Every rank")),
               mistake << ": " << finished.err);
  }
}

BOOST_AUTO_TEST_CASE(without_cpp20_each_entry_header_gives_one_error) {
  for (const std::string header : {"avalanche", "percolation", "sandpile", "stencil", "wave"}) {
    const std::string errors = run("echo '#include <scree/" + header +
                                   ".hpp>' | " SCREE_CXX " -std=c++17 -fsyntax-only -I'" SCREE_SOURCE_DIR
                                   "/lib' -xc++ - 2>&1 | grep error:")
                                   .out;
    BOOST_TEST((std::count(errors.begin(), errors.end(), '\n') == 1 &&
                errors.find("needs C++20") != std::string::npos),
               errors);
  }
}

BOOST_AUTO_TEST_CASE(each_malformed_rule_gets_one_error_that_says_what_to_write) {
  const std::string errors = run("LC_ALL=C " SCREE_CXX " -fsyntax-only -I'" SCREE_SOURCE_DIR
                                 "/lib' '" SCREE_SOURCE_DIR "/tests/stencil/malformed.cc' 2>&1 | grep error:")
                                 .out;
  const std::vector<std::string> advice{"using Cell = double;",
                                        "not of the rule's type Cell",
                                        "int kRadius = 1;",
                                        "Cell operator()(auto at) const",
                                        "A rule for a GPU",
                                        "fields(wave).reading(speed)",
                                        "using ReadOnly = float;",
                                        "not of the rule's type ReadOnly",
                                        "auto at, auto map",
                                        "needs a Field3D",
                                        "Cell must be trivially copyable"};
  BOOST_TEST_INFO_SCOPE(errors);
  BOOST_TEST(std::count(errors.begin(), errors.end(), '\n') == std::ssize(advice));
  for (const std::string& words : advice) BOOST_TEST(errors.find(words) != std::string::npos, words);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
