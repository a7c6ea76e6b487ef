#include "scree/engine/engine.hpp"

#include <boost/test/unit_test.hpp>
#include <set>

#include "scree/engine/rounds.hpp"
#include "scree/geometry/grid.hpp"
#include "tests/support/random.hpp"

namespace scree::test {
namespace {

// A model that is not a sandpile: a spark moves one cell east each step, and leaves its age behind.
class Fuse : public engine::Rule {
 public:
  static constexpr std::uint32_t kLit = 1U << 31;

  std::string name() const override { return "test_fuse"; }
  engine::Exchange exchange() const override { return engine::Exchange::ghost; }
  Index workspace_bytes(Extent /*padded*/, Index /*cell_bytes*/) const override { return 0; }

  Rect unrest(RawView raw) const override {
    const auto cells = raw.as<std::uint32_t>();
    Rect sparks;
    for (Index row = 0; row < cells.height(); ++row) {
      for (Index column = 0; column < cells.width(); ++column) {
        if (cells(row, column) >= kLit) sparks = sparks.joined({column, row, column + 1, row + 1});
      }
    }
    return sparks;
  }

  engine::TileReport advance(const engine::TileStep& step, RawView raw, std::byte* /*workspace*/) override {
    if (fails) throw std::range_error("damp");
    const auto cells = raw.as<std::uint32_t>();
    engine::TileReport report;
    for (Index done = 1; done <= step.steps; ++done) {
      const Rect spark = unrest(raw);
      if (spark.empty()) break;
      if (step.owned.contains(spark.top, spark.left)) report.last_change = done;
      if (spark.right < cells.width()) cells(spark.top, spark.right) = cells(spark.top, spark.left) + 1;
      cells(spark.top, spark.left) -= kLit;
    }
    report.restless = !unrest(raw.window(step.owned)).empty();
    return report;
  }

  bool fails = false;
};

// Each cell takes a mix of the corners of its reach, and of the step's number, so any slip shows.
class Mixer : public engine::Rule {
 public:
  explicit Mixer(Margins reach) : reach_(reach) {}

  std::string name() const override { return "test_mixer"; }
  engine::Exchange exchange() const override { return engine::Exchange::ghost; }
  Index workspace_bytes(Extent /*padded*/, Index /*cell_bytes*/) const override { return 0; }
  Rect unrest(RawView cells) const override { return cells.bounds(); }
  void reached(Index steps) override { milestones.push_back(steps); }

  engine::TileReport advance(const engine::TileStep& step, RawView cells, std::byte* /*workspace*/) override {
    for (Index i = 0; i < step.steps; ++i) mix(cells.as<std::uint32_t>(), step.steps_before + i, {});
    return {.restless = true, .last_change = step.steps};
  }

  void mix(View<std::uint32_t> cells, Index step, Periodic periodic) const {
    const Grid<std::uint32_t> old(cells.extent());
    copy_cells(cells, old.view());
    const auto at = [&](Index row, Index column) -> Index {
      if (periodic.rows) row = (row + cells.height()) % cells.height();
      if (periodic.columns) column = (column + cells.width()) % cells.width();
      return cells.bounds().contains(row, column) ? old.view()(row, column) : 0;
    };
    for (Index row = 0; row < cells.height(); ++row) {
      for (Index column = 0; column < cells.width(); ++column) {
        cells(row, column) = step + 3 * at(row - reach_.top, column - reach_.left) +
                             5 * at(row - reach_.top, column + reach_.right) +
                             7 * at(row + reach_.bottom, column - reach_.left) +
                             11 * at(row + reach_.bottom, column + reach_.right);
      }
    }
  }

  std::vector<Index> milestones;

 private:
  Margins reach_;
};

struct LitFuse {
  LitFuse() { grid.view()(55, 0) = Fuse::kLit; }

  runtime::Session session;
  Grid<std::uint32_t> grid{{100, 100}};
  Fuse fuse;
  engine::Plan plan{.tile = {10, 10}, .depth = 3, .halo = 3, .step_limit = {}};
};

}  // namespace

BOOST_AUTO_TEST_SUITE(engine_rounds)

// Tasks finish in random order, and wake random tiles.
BOOST_AUTO_TEST_CASE(every_woken_turn_is_taken_once_in_order_and_few_at_a_time) {
  Random random(2);
  bool rounds_overlapped = false;
  for (int trial = 0; trial < 200; ++trial) {
    const Index tiles = random.between(1, 12);
    const Index most = random.between(1, 9);
    engine::Rounds rounds(tiles, most);
    std::set<std::pair<Index, Index>> woken{{0, 0}};
    std::multiset<std::pair<Index, Index>> taken;
    std::vector<engine::Turn> running;
    Index latest_round = 0;
    rounds.wake({0, 0});
    while (true) {
      while (const auto turn = rounds.take()) {
        BOOST_TEST_REQUIRE(turn->round >= std::exchange(latest_round, turn->round));
        taken.insert({turn->tile, turn->round});
        running.push_back(*turn);
      }
      if (running.empty()) break;
      BOOST_TEST_REQUIRE(std::ssize(running) <= most);
      rounds_overlapped |= running.front().round != running.back().round;
      const auto chosen = running.begin() + random.between(0, std::ssize(running) - 1);
      for (Index wakes = random.between(0, 3); wakes > 0 && chosen->round < 30; --wakes) {
        const Index tile = random.between(0, tiles - 1);
        woken.insert({tile, chosen->round + 1});
        rounds.wake({tile, chosen->round + 1});
      }
      rounds.finish(*chosen);
      running.erase(chosen);
    }
    BOOST_TEST(std::equal(woken.begin(), woken.end(), taken.begin(), taken.end()));
  }
  BOOST_TEST(rounds_overlapped);
}

BOOST_FIXTURE_TEST_CASE(only_tiles_near_the_unrest_get_tasks, LitFuse) {
  BOOST_TEST(engine::run(session, grid.view(), fuse, plan).steps == 100);
  BOOST_TEST(grid.view()(55, 99) == 99U);
  BOOST_TEST(session.tasks_run().cpu <= 2 * 34);
}

BOOST_FIXTURE_TEST_CASE(without_laziness_every_tile_gets_one_each_round, LitFuse) {
  plan.lazy = false;
  BOOST_TEST(engine::run(session, grid.view(), fuse, plan).steps == 100);
  BOOST_TEST(session.tasks_run().cpu == 100 * 34);
}

BOOST_FIXTURE_TEST_CASE(a_limit_need_not_be_whole_rounds, LitFuse) {
  plan.step_limit = 41;
  BOOST_TEST(engine::run(session, grid.view(), fuse, plan).steps == 41);
  BOOST_TEST(grid.view()(55, 41) == Fuse::kLit + 41);
}

BOOST_FIXTURE_TEST_CASE(a_pause_leaves_every_tile_at_one_step, LitFuse) {
  int tasks = 0;
  const engine::Outcome first =
      engine::run(session, grid.view(), fuse, plan, {}, [&] { return ++tasks > 9; });
  BOOST_TEST_REQUIRE(first.paused);
  BOOST_TEST(first.steps_taken == first.steps);
  BOOST_TEST(grid.view()(55, first.steps) == Fuse::kLit + first.steps);
  const engine::Outcome rest = engine::run(session, grid.view(), fuse, plan);
  BOOST_TEST(!rest.paused);
  BOOST_TEST(first.steps + rest.steps == 100);
}

BOOST_AUTO_TEST_CASE(halos_may_be_one_sided_and_periodic) {
  runtime::Session session;
  Random random(3);
  for (int trial = 0; trial < 200; ++trial) {
    const Extent extent{random.between(3, 12), random.between(3, 12)};
    const Margins reach(random.between(0, 1), random.between(0, 1), random.between(0, 1),
                        random.between(0, 1));
    const Index depth = random.between(1, 3);
    const engine::Plan plan{
        .tile = {random.between(depth, 12), random.between(depth, 12)},
        .depth = depth,
        .halo = {reach.left * depth, reach.top * depth, reach.right * depth, reach.bottom * depth},
        .step_limit = random.between(1, 10),
        .periodic = {random.one_in(2), random.one_in(2)}};
    const Grid<std::uint32_t> tiled(extent);
    const Grid<std::uint32_t> whole(extent);
    for (Index i = 0; i < extent.cells(); ++i)
      tiled.view().row(0)[i] = whole.view().row(0)[i] = random.between(0, 1000);

    Mixer mixer(reach);
    engine::run(session, tiled.view(), mixer, plan);
    std::vector<Index> milestones;
    for (Index step = 1; step <= *plan.step_limit; ++step) {
      mixer.mix(whole.view(), step - 1, plan.periodic);
      if (step % depth == 0 || step == plan.step_limit) milestones.push_back(step);
    }
    BOOST_TEST_REQUIRE(std::equal(whole.view().row(0), whole.view().row(extent.height), tiled.view().row(0)),
                       "trial " << trial);
    BOOST_TEST_REQUIRE(mixer.milestones == milestones);
  }
}

BOOST_FIXTURE_TEST_CASE(failures_come_out_as_exceptions, LitFuse) {
  fuse.fails = true;
  BOOST_CHECK_THROW(engine::run(session, grid.view(), fuse, plan), std::range_error);
  plan.halo = 11;
  BOOST_CHECK_THROW(engine::run(session, grid.view(), fuse, plan), std::invalid_argument);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
