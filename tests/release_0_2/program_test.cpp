#include "tests/support/command.hpp"
#include "tests/support/ranks.hpp"

namespace scree::test {
namespace {

struct OldProgram : Shell {
  void check(const std::string& launcher) const {
    const Finished finished = run(launcher + "'" SCREE_BUILD_DIR "/tests/release_0_2/program'");
    BOOST_TEST(finished.err == "");
    BOOST_TEST(finished.out == read_file(SCREE_SOURCE_DIR "/tests/release_0_2/printed.txt"));
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(release_0_2_apps, OldProgram)

BOOST_AUTO_TEST_CASE(a_program_prints_what_it_did_then) { check(""); }

BOOST_AUTO_TEST_CASE(so_it_does_on_ranks, *boost::unit_test::precondition(has_mpi)) {
  for (const Index ranks : {3, 4}) check(mpirun(ranks));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
