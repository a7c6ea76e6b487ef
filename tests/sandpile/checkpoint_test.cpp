#include <boost/test/unit_test.hpp>

#include <csignal>

#include "scree/sandpile.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/stopped_piles.hpp"

namespace scree::test {
namespace {

std::map<std::string, Extent> arrays_in(const std::filesystem::path& checkpoint) {
  const io::CheckpointReader reader(checkpoint);
  std::map<std::string, Extent> arrays;
  for (const auto& [name, array] : reader.arrays()) arrays[name] = array.extent;
  return arrays;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(sandpile_checkpoints)

BOOST_AUTO_TEST_CASE(version_1_resumes_from_every_stage_and_is_written_with_the_same_arrays) {
  runtime::Session session;
  const Scratch folder;
  for (const auto& [name, solve] : stopped_piles()) {
    BOOST_TEST_INFO_SCOPE(name);
    const std::string saved = SCREE_SOURCE_DIR "/tests/data/" + name + ".v1.ckpt";
    engine::Checkpointer stopper({.problem = name, .save_to = folder / "again", .resume_from = saved});
    stopper.ask_to_stop(SIGTERM);
    BOOST_CHECK_THROW(solve(session, {.watch = {&stopper}}), engine::Stopped);
    BOOST_TEST((arrays_in(folder / "again") == arrays_in(saved)));

    const Cells expected = cells_of(solve(session, {}).heights.view());
    for (const std::filesystem::path& path : {std::filesystem::path(saved), folder / "again"}) {
      engine::Checkpointer checkpointer({.problem = name, .resume_from = path});
      BOOST_TEST((cells_of(solve(session, {.watch = {&checkpointer}}).heights.view()) == expected));
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
