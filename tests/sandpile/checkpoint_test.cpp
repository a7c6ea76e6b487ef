#include <boost/test/unit_test.hpp>

#include <csignal>

#include "scree/sandpile.hpp"
#include "tests/support/random.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/stopped_piles.hpp"
#include "tests/support/symmetries.hpp"

namespace scree::test {
namespace {

using Solve = std::function<sandpile::Stabilised(sandpile::Options)>;

// Returns false if the run ended before it came to toppling that often.
bool stop_in_toppling(const Solve& solve, Index times, const std::filesystem::path& path,
                      sandpile::Options options) {
  engine::Checkpointer checkpointer({.problem = "pile", .save_to = path});
  options.watch = {&checkpointer};
  options.observer = [&](const sandpile::Status& status) {
    if (status.phase == "toppling" && status.toppling.tiles == 0 && --times == 0)
      checkpointer.ask_to_stop(SIGTERM);
  };
  try {
    solve(options);
  } catch (const engine::Stopped&) {
    return true;
  }
  return false;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(sandpile_checkpoints)

BOOST_AUTO_TEST_CASE(every_version_resumes_from_every_stage_and_after_being_saved_again) {
  runtime::Session session;
  const Scratch folder;
  for (const auto& [name, solve, version] : stopped_piles()) {
    BOOST_TEST_INFO_SCOPE(name);
    const std::string saved =
        SCREE_SOURCE_DIR "/tests/data/" + name + ".v" + std::to_string(version) + ".ckpt";
    engine::Checkpointer stopper({.problem = name, .save_to = folder / "again", .resume_from = saved});
    stopper.ask_to_stop(SIGTERM);
    BOOST_CHECK_THROW(solve(session, {.watch = {&stopper}}), engine::Stopped);

    const Cells expected = cells_of(solve(session, {}).heights.view());
    for (const std::filesystem::path& path : {std::filesystem::path(saved), folder / "again"}) {
      engine::Checkpointer checkpointer({.problem = name, .resume_from = path});
      BOOST_TEST((cells_of(solve(session, {.watch = {&checkpointer}}).heights.view()) == expected));
    }
  }
}

// The user's tiles are tiles of the whole grid, so they change the fold that is toppled.
BOOST_AUTO_TEST_CASE(every_level_resumes_in_every_symmetry_and_with_other_tiles) {
  runtime::Session session;
  const Scratch folder;
  Random random(1);
  for (const std::string symmetry : {"ad", "o", "adt", "window"}) {
    ReferencePile start({402, 402}, Cells(Index{402} * 402));
    for (auto& cell : start.heights) cell = symmetry == "window" ? 1 : random.between(0, 8);
    symmetry == "window" ? void(start.heights[200 * 402 + 170] = 35000)
                         : make_symmetric(start.heights, start.extent, symmetry);
    const Solve solve = [&](sandpile::Options options) {
      options.head_start = sandpile::HeadStart::always;
      return sandpile::stabilise(session, start.as_heights(), options);
    };
    const Cells expected = cells_of(solve({}).heights.view());
    const std::array<sandpile::Settings, 2> settings{{{}, {.tile_width = 128}}};
    Index stops = 0;
    for (; stop_in_toppling(solve, stops / 2 + 1, folder / "saved", {settings.at(stops % 2)}); ++stops) {
      for (const sandpile::Settings& resumed : settings) {
        engine::Checkpointer checkpointer({.problem = "pile", .resume_from = folder / "saved"});
        BOOST_TEST(
            (cells_of(solve({.settings = resumed, .watch = {&checkpointer}}).heights.view()) == expected),
            symmetry << ", stop " << stops);
      }
    }
    BOOST_TEST(stops >= 6);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
