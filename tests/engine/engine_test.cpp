#include "scree/engine/simulation.hpp"

#include <boost/test/unit_test.hpp>
#include <set>
#include <utility>

#include "scree/engine/rounds.hpp"
#include "scree/geometry/grid.hpp"
#include "tests/support/random.hpp"

namespace scree::test {
namespace {

// A model that is not a sandpile: a spark moves one cell east each step, and leaves its age behind.
class Fuse : public engine::Kernel {
 public:
  static constexpr std::uint32_t kLit = 1U << 31;

  std::string name() const override { return "test_fuse"; }
  Index workspace_bytes(Extent /*padded*/, Index /*cell_bytes*/) const override { return 0; }

  Rect active_region(RawView raw) const override {
    const auto cells = raw.as<std::uint32_t>();
    Rect sparks;
    for (Index row = 0; row < cells.height(); ++row) {
      for (Index column = 0; column < cells.width(); ++column) {
        if (cells(row, column) >= kLit) sparks = sparks.joined({column, row, column + 1, row + 1});
      }
    }
    return sparks;
  }

  engine::TileResult advance(const engine::TileStep& step, RawView raw, std::byte* /*workspace*/) override {
    if (fails) throw std::range_error("damp");
    const auto cells = raw.as<std::uint32_t>();
    engine::TileResult report;
    for (Index done = 1; done <= step.steps; ++done) {
      const Rect spark = active_region(raw);
      if (spark.empty()) break;
      if (step.owned.contains(spark.top, spark.left)) report.last_change = done;
      if (spark.right < cells.width()) cells(spark.top, spark.right) = cells(spark.top, spark.left) + 1;
      cells(spark.top, spark.left) -= kLit;
    }
    report.active = !active_region(raw.window(step.owned)).empty();
    return report;
  }

  bool fails = false;
};

// Each cell takes a mix of the corners of its reach, and of the step's number, so any slip shows.
class Mixer : public engine::Kernel {
 public:
  explicit Mixer(Margins reach) : reach_(reach) {}

  std::string name() const override { return "test_mixer"; }
  Index workspace_bytes(Extent /*padded*/, Index /*cell_bytes*/) const override { return 0; }
  Rect active_region(RawView cells) const override { return cells.bounds(); }
  void reached(Index steps) override { milestones.push_back(steps); }

  engine::TileResult advance(const engine::TileStep& step, RawView cells, std::byte* /*workspace*/) override {
    for (Index i = 0; i < step.steps; ++i) mix(cells.as<std::uint32_t>(), step.steps_before + i, {});
    return {.active = true, .last_change = step.steps};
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

// Each cell becomes the sum of itself and its four neighbours. Its tiles stay in a padded copy.
class Spread : public engine::Kernel, engine::ResidentForm {
 public:
  std::string name() const override { return "test_spread"; }
  Index workspace_bytes(Extent /*padded*/, Index /*cell_bytes*/) const override { return 0; }
  Rect active_region(RawView cells) const override { return cells.bounds(); }
  engine::Forms forms() override {
    return {.resident = resident ? static_cast<ResidentForm*>(this) : nullptr, .symmetric = true};
  }

  engine::TileResult advance(const engine::TileStep& step, RawView cells, std::byte* /*workspace*/) override {
    for (Index i = 0; i < step.steps; ++i) spread(cells.as<std::uint32_t>(), {});
    return {.active = true, .last_change = step.steps};
  }

  static void spread(View<std::uint32_t> cells, BoundaryKinds sides) {
    const Grid<std::uint32_t> old(cells.extent());
    copy_cells(cells, old.view());
    const auto inside = [](Index index, Index length, BoundaryKind low, BoundaryKind high) {
      if (index < 0 && low != BoundaryKind::fixed) return Index{low == BoundaryKind::mirror ? 0 : 1};
      if (index == length && high != BoundaryKind::fixed)
        return length - (high == BoundaryKind::mirror ? 1 : 2);
      return index;
    };
    const auto at = [&](Index row, Index column) -> std::uint32_t {
      row = inside(row, cells.height(), sides.top, sides.bottom);
      column = inside(column, cells.width(), sides.left, sides.right);
      return cells.bounds().contains(row, column) ? old.view()(row, column) : 0;
    };
    for (Index row = 0; row < cells.height(); ++row) {
      for (Index column = 0; column < cells.width(); ++column)
        cells(row, column) +=
            at(row - 1, column) + at(row + 1, column) + at(row, column - 1) + at(row, column + 1);
    }
  }

  Index resident_bytes(Extent padded) const override { return 4 + 4 * padded.cells(); }
  std::optional<engine::TileResult> advance_resident(const engine::TileStep& step, std::byte* state,
                                                     RawView body, std::span<const engine::Patch> halo,
                                                     std::span<const engine::Patch> edges) override {
    const RawView padded = padded_in(step, state);
    if (std::exchange(*state, std::byte{1}) == std::byte{}) {
      ++tiles_taken_in;
      copy_cells(body, padded.window(step.owned));
    }
    for (const auto& [where, cells] : halo) copy_cells(cells, padded.window(where));
    const engine::TileResult result = advance(step, padded, nullptr);
    for (const auto& [where, cells] : edges) copy_cells(padded.window(where), cells);
    return result;
  }
  void write_back(const engine::TileStep& step, std::byte* state, RawView body) override {
    ++tiles_written_back;
    copy_cells(padded_in(step, state).window(step.owned), body);
  }

  bool resident = false;
  std::atomic<Index> tiles_taken_in = 0;
  std::atomic<Index> tiles_written_back = 0;

 private:
  static RawView padded_in(const engine::TileStep& step, std::byte* state) {
    return {state + 4, step.padded.extent(), step.padded.width(), 4};
  }
};

// The same random cells twice: for the engine, and for a plain loop.
struct Twins {
  Twins(Random& random, Extent extent) : tiled(extent), whole(extent) {
    for (Index i = 0; i < extent.cells(); ++i)
      tiled.view().row(0)[i] = whole.view().row(0)[i] = random.between(0, 1000);
  }
  bool agree() const {
    return std::equal(whole.view().row(0), whole.view().row(whole.extent().height), tiled.view().row(0));
  }

  const engine::DistributedGridOf<std::uint32_t> tiled;
  const Grid<std::uint32_t> whole;
};

struct LitFuse {
  LitFuse() { grid.view()(55, 0) = Fuse::kLit; }

  runtime::Session session;
  engine::DistributedGridOf<std::uint32_t> grid{Extent{100, 100}};
  Fuse fuse;
  engine::Plan plan{.tile = {10, 10}, .depth = 3, .halo = 3};

  engine::Outcome burn(Index steps = INT64_MAX) {
    engine::Simulation simulation(session, grid, fuse, plan);
    const engine::Outcome outcome = simulation.advance(steps);
    simulation.synchronise();
    return outcome;
  }
};

}  // namespace

BOOST_AUTO_TEST_SUITE(engine_rounds)

// Tasks finish in random order, and wake random tiles.
BOOST_AUTO_TEST_CASE(every_woken_task_is_taken_once_in_order_and_few_at_a_time) {
  Random random(2);
  bool rounds_overlapped = false;
  for (int trial = 0; trial < 200; ++trial) {
    const Index tiles = random.between(1, 12);
    const Index most = random.between(1, 9);
    engine::Rounds rounds(tiles, most);
    std::set<std::pair<Index, Index>> woken{{0, 0}};
    std::multiset<std::pair<Index, Index>> taken;
    std::vector<engine::TileTaskId> running;
    Index latest_round = 0;
    rounds.wake({0, 0});
    while (true) {
      while (const auto task = rounds.take()) {
        BOOST_TEST_REQUIRE(task->round >= std::exchange(latest_round, task->round));
        taken.insert({task->tile, task->round});
        running.push_back(*task);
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

BOOST_FIXTURE_TEST_CASE(only_tiles_near_an_active_region_get_tasks, LitFuse) {
  BOOST_TEST(burn().steps == 100);
  BOOST_TEST(grid.view()(55, 99) == 99U);
  BOOST_TEST(session.tasks_run().cpu <= 2 * 34);
}

BOOST_FIXTURE_TEST_CASE(without_laziness_every_tile_gets_one_each_round, LitFuse) {
  plan.lazy = false;
  BOOST_TEST(burn().steps == 100);
  BOOST_TEST(session.tasks_run().cpu == 100 * 34);
}

BOOST_FIXTURE_TEST_CASE(a_limit_need_not_be_whole_rounds, LitFuse) {
  BOOST_TEST(burn(41).steps == 41);
  BOOST_TEST(grid.view()(55, 41) == Fuse::kLit + 41);
}

BOOST_FIXTURE_TEST_CASE(a_pause_leaves_every_tile_at_one_step, LitFuse) {
  int tasks = 0;
  engine::Simulation simulation(session, grid, fuse, plan);
  const engine::Outcome first = simulation.advance(INT64_MAX, {.wants_pause = [&] { return ++tasks > 9; }});
  simulation.synchronise();
  BOOST_TEST_REQUIRE(first.paused);
  BOOST_TEST(first.steps_taken == first.steps);
  BOOST_TEST(grid.view()(55, first.steps) == Fuse::kLit + first.steps);
  const engine::Outcome rest = simulation.advance(INT64_MAX);
  BOOST_TEST((!rest.paused && simulation.at_rest()));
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
    const Periodic periodic{random.one_in(2), random.one_in(2)};
    engine::Plan plan{
        .tile = {random.between(depth, 12), random.between(depth, 12)},
        .depth = depth,
        .halo = {reach.left * depth, reach.top * depth, reach.right * depth, reach.bottom * depth},
        .boundaries = boundaries_of(periodic),
        .caller_steps = random.between(0, 4),
        .rounds_at_once = random.between(2, 4)};
    // Rows of tiles may differ in height.
    for (Index left = random.between(0, 1) * extent.height; left > 0; left -= plan.sharing.rows.back().height)
      plan.sharing.rows.push_back({left < 2 * depth ? left : random.between(depth, left - depth)});
    const Twins grids(random, extent);
    Mixer mixer(reach);
    engine::Simulation simulation(session, grids.tiled, mixer, plan);

    std::vector<Index> milestones;
    Index done = 0;
    for (Index calls = random.between(1, 3); calls > 0; --calls) {
      const Index steps = random.between(1, 10);
      simulation.advance(steps);
      for (Index step = 1; step <= steps; ++step) {
        mixer.mix(grids.whole.view(), done++, periodic);
        if (step % depth == 0 || step == steps) milestones.push_back(done);
      }
    }
    simulation.synchronise();
    BOOST_TEST_REQUIRE(grids.agree(), "trial " << trial);
    BOOST_TEST_REQUIRE(mixer.milestones == milestones);
  }
}

BOOST_AUTO_TEST_CASE(a_symmetric_kernel_gets_mirror_images_on_any_side) {
  runtime::Session session;
  Random random(4);
  const auto some_side = [&] {
    return random.pick<BoundaryKind>(
        {BoundaryKind::fixed, BoundaryKind::mirror, BoundaryKind::mirror_about_edge});
  };
  for (int trial = 0; trial < 200; ++trial) {
    const Index depth = random.between(1, 4);
    const engine::Plan plan{.tile = {random.between(depth, 14), random.between(depth, 14)},
                            .depth = depth,
                            .halo = depth,
                            .boundaries = {some_side(), some_side(), some_side(), some_side()}};
    const Twins grids(random, {random.between(depth + 1, 14), random.between(depth + 1, 14)});
    Spread kernel;
    engine::Simulation simulation(session, grids.tiled, kernel, plan);
    const Index steps = random.between(1, 12);
    simulation.advance(steps);
    simulation.synchronise();
    for (Index step = 0; step < steps; ++step) Spread::spread(grids.whole.view(), plan.boundaries);
    BOOST_TEST_REQUIRE(grids.agree(), "trial " << trial);
  }
}

BOOST_AUTO_TEST_CASE(tiles_stay_in_their_layout_and_only_what_is_read_comes_out) {
  runtime::Session session;
  Random random(5);
  const Twins grids(random, {30, 20});
  Spread kernel;
  kernel.resident = true;
  engine::Simulation simulation(session, grids.tiled, kernel, {.tile = {10, 10}, .depth = 2, .halo = 2});
  const auto advance = [&](Index steps) {
    simulation.advance(steps);
    for (Index step = 0; step < steps; ++step) Spread::spread(grids.whole.view(), {});
  };
  advance(3);
  advance(4);
  BOOST_TEST(kernel.tiles_written_back == 0);

  std::uint32_t cell = 0;
  simulation.get(13, 27, std::as_writable_bytes(std::span(&cell, 1)));
  BOOST_TEST(cell == grids.whole.view()(13, 27));
  BOOST_TEST(kernel.tiles_written_back == 1);

  for (int call = 0; call < 3; ++call) {
    advance(1);
    simulation.synchronise();
    simulation.synchronise();
    BOOST_TEST(grids.agree());
  }
  BOOST_TEST(kernel.tiles_written_back == 1 + 3 * 6);
  BOOST_TEST(kernel.tiles_taken_in == 6);
}

BOOST_FIXTURE_TEST_CASE(sleeping_tiles_stay_asleep_from_call_to_call, LitFuse) {
  engine::Simulation simulation(session, grid, fuse, plan);
  Index calls = 0;
  for (; !simulation.at_rest(); ++calls) simulation.advance(1);
  BOOST_TEST(calls == 100);
  BOOST_TEST(session.tasks_run().cpu <= 2 * 100);
}

BOOST_FIXTURE_TEST_CASE(failures_come_out_as_exceptions, LitFuse) {
  fuse.fails = true;
  BOOST_CHECK_THROW(burn(), std::range_error);
  plan.halo = 11;
  BOOST_CHECK_THROW(burn(), std::invalid_argument);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
