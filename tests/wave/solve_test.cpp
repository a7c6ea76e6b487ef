#include "scree/wave/solve.hpp"

#include "scree/engine/simulation.hpp"
#include "scree/geometry/error.hpp"
#include "scree/wave/kernel.hpp"
#include "scree/wave/starts.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/random.hpp"
#include "tests/support/targets.hpp"
#include "tests/support/wave_media.hpp"
#include "tests/support/wave_reference.hpp"

namespace scree::test {
namespace {

using wave::Sheet;

Points points_of(const Sheet& sheet) {
  return {sheet.points().row(0), sheet.points().row(sheet.points().height())};
}

// Narrower than a vector, a few wavefront blocks high, or several blocks wide; sometimes so faint that
// subnormals arise.
Sheet random_sheet(Random& random, const SheetKind& kind) {
  Sheet sheet = kind.sheet(random.pick<Extent>({{random.between(2, 9), random.between(2, 9)},
                                                {random.between(2, 70), random.between(2, 70)},
                                                {random.between(100, 520), random.between(14, 45)},
                                                {random.between(100, 300), random.between(60, 130)}}));
  const double scale = random.one_in(3) ? 4 * DBL_MIN : 1;
  const auto height = [&] { return random.pick<double>({-1, 1}) * random.real(0.25, 1) * scale; };
  for (Index row = 0; row < sheet.points().height(); ++row) {
    for (Index column = 0; column < sheet.points().width(); ++column) {
      if (sheet.moves({row, column})) sheet.points()(row, column) = {height(), height()};
    }
  }
  return sheet;
}

wave::Options random_options(Random& random, const Sheet& sheet, const wave::Medium& medium) {
  wave::Options options{.medium = medium, .steps = random.between(1, 40)};
  const auto [width, height] = sheet.points().extent();
  if (!random.one_in(3)) {
    options.settings = {random.between(width / 6 + 1, width + 1), random.between(height / 4 + 1, height + 1),
                        random.between(1, 24)};
  }
  if (random.one_in(4)) options.snapshot_interval = random.between(3, 20);
  // Both sides of a tile's corner, and anywhere.
  const wave::Place corner{options.settings.tile_height.value_or(1), options.settings.tile_width.value_or(1)};
  for (const wave::Place place : {corner,
                                  {corner.row - 1, corner.column - 1},
                                  {0, width - 1},
                                  {height - 1, 1},
                                  sheet.moving_point_near(random.real(0, 1), random.real(0, 1)),
                                  sheet.moving_point_near(random.real(0, 1), random.real(0, 1))}) {
    if (sheet.moves(place)) options.probes.push_back(place);
  }
  return options;
}

void check_against_the_book(runtime::Session& session, Random& random) {
  const SheetKind kind = random_kind(random);
  Sheet sheet = random_sheet(random, kind);
  wave::Options options = random_options(random, sheet, kind.medium);
  Points expected = points_of(sheet);
  std::vector<double> expected_samples;
  for (Index step = 0; step < options.steps; ++step) {
    step_by_the_book(expected, sheet.points().width(), kind.weights());
    for (const auto [row, column] : options.probes)
      expected_samples.push_back(expected[row * sheet.points().width() + column].now);
  }

  std::vector<double> samples;
  bool in_order = true;
  options.listener = [&](Index first_step, View<const double> block) {
    in_order &= (first_step - 1) * block.width() == std::ssize(samples);
    samples.insert(samples.end(), block.row(0), block.row(block.height()));
  };
  const wave::Plan plan = wave::solve(session, sheet, options).plan;
  BOOST_TEST_CONTEXT(sheet.points().width() << "x" << sheet.points().height() << ", tiles " << plan.tile.width
                                            << "x" << plan.tile.height << ", depth " << plan.depth << ", "
                                            << options.steps << " steps, stages " << kind.weights().stages()
                                            << ", edges " << static_cast<int>(kind.edges)) {
    BOOST_TEST_REQUIRE(same_bits(points_of(sheet), expected));
    BOOST_TEST_REQUIRE((in_order && samples == expected_samples));
  }
}

Sheet standard(runtime::Session& session, Index size, const wave::Options& options) {
  Sheet sheet({size, size});
  wave::raise_block(sheet);
  wave::solve(session, sheet, options);
  return sheet;
}

boost::test_tools::assertion_result can_map_sparsely(boost::unit_test::test_unit_id /*test*/) try {
  return Buffer(Index{1} << 37).data() != nullptr;
} catch (const std::bad_alloc&) {
  return unless(false, "this machine won't reserve 128 GiB of addresses");
}

}  // namespace

BOOST_AUTO_TEST_SUITE(wave_steps)

BOOST_AUTO_TEST_CASE(the_standard_problem_has_its_known_sums) {
  runtime::Session session;
  for (const auto solver : {wave::Solver::tuned, wave::Solver::plain}) {
    for (const auto& [size, steps, known] :
         {std::tuple{32, 100, -47.6018033659}, {64, 500, 69.2369003905}, {256, 1000, 3142.63701949}}) {
      double sum = 0;
      for (const Point point : points_of(standard(session, size, {.steps = steps, .solver = solver})))
        sum += point.now;
      BOOST_TEST(sum == known, boost::test_tools::tolerance(5e-12));
    }
  }
}

BOOST_AUTO_TEST_CASE(the_kernel_stays_near_the_plain_loop) {
  runtime::Session session;
  for (const Index size : {2, 3, 7, 32, 100, 333}) {
    for (const double damping : {0.0, 0.003}) {
      const Points tuned = points_of(standard(session, size, {.medium = {0.1, damping}, .steps = 100}));
      const Points plain = points_of(
          standard(session, size, {.medium = {0.1, damping}, .steps = 100, .solver = wave::Solver::plain}));
      double farthest = 0;
      for (std::size_t i = 0; i < tuned.size(); ++i)
        farthest = std::max(farthest, std::abs(tuned[i].now - plain[i].now));
      BOOST_TEST(farthest < 1e-12, "size " << size << ": " << farthest);
    }
  }
}

BOOST_AUTO_TEST_CASE(every_tiling_and_instruction_set_gives_the_stated_bits) {
  runtime::Session session;
  Random random(11);
  on_every_target([&] {
    for (int trial = 0; trial < 200; ++trial) check_against_the_book(session, random);
  });
}

// Rows of many column blocks, for an L1 cache of each size. Tiles stay in the kernel's layout between the
// calls.
BOOST_AUTO_TEST_CASE(so_do_wide_tiles_that_stay_resident) {
  runtime::Session session;
  Random random(13);
  on_every_target([&] {
    for (const Index l1_bytes : {1 << 10, 1 << 20, 1 << 10, 1 << 20}) {
      const SheetKind kind = random_kind(random);
      Sheet sheet =
          SheetKind{kind.medium, kind.edges}.sheet({random.between(4500, 5500), random.between(30, 40)});
      for (Index column = 1; column < sheet.intervals().width; column += 5) {
        for (Index row = 1; row < sheet.intervals().height; ++row)
          sheet.points()(row, column) = {random.real(-1, 1), 0};
      }
      Points expected = points_of(sheet);
      const wave::Plan plan{{2700, 50}, 9, 9};
      wave::WaveKernel kernel(kind.weights(), false, plan, {}, {}, l1_bytes);
      engine::Simulation simulation(session, sheet.grid(), kernel, wave::engine_plan(plan, kind.weights()));
      for (const Index steps : {11, 3}) {
        simulation.advance(steps);
        simulation.synchronise();
        for (Index step = 0; step < steps; ++step)
          step_by_the_book(expected, sheet.points().width(), kind.weights());
        BOOST_TEST_REQUIRE(same_bits(points_of(sheet), expected));
      }
    }
  });
}

BOOST_AUTO_TEST_CASE(so_does_every_scheduler_and_number_of_workers) {
  Random random(12);
  for (const char* scheduler : {"eager", "dmda", "random", "ws"}) {
    runtime::Session session({.workers = random.between(1, 3), .scheduler = scheduler});
    for (int trial = 0; trial < 6; ++trial) check_against_the_book(session, random);
  }
}

// With gradual underflow, 11175 points would be subnormal here.
BOOST_AUTO_TEST_CASE(every_worker_flushes_subnormals_and_then_stops) {
  Points alone;
  {
    runtime::Session session({.workers = 1, .scheduler = {}});
    alone = points_of(standard(session, 1024, {.steps = 960}));
    standard(session, 8, {.steps = 1, .solver = wave::Solver::plain});
  }
  runtime::Session session({.workers = 2, .scheduler = {}});
  BOOST_TEST(
      same_bits(alone, points_of(standard(session, 1024, {.steps = 960, .settings = {300, 200, 17}}))));
  const auto below = [&](double limit) {
    return std::count_if(alone.begin(), alone.end(),
                         [&](Point point) { return point.now != 0 && std::abs(point.now) < limit; });
  };
  BOOST_TEST(below(DBL_MIN) == 0);
  BOOST_TEST(below(1e-300) > 1000);
  const volatile double smallest = DBL_MIN;
  BOOST_TEST(smallest / 2 > 0);
}

BOOST_AUTO_TEST_CASE(energy_is_conserved_and_damping_takes_it_at_its_rate) {
  runtime::Session session;
  for (const double c : {0.1, 0.5}) {
    Sheet sheet({90, 70});
    sheet.cut_round();
    wave::strike(sheet, {30, 50}, 20);
    const double at_first = wave::energy(sheet, {c});
    wave::solve(session, sheet, {.medium = {c}, .steps = 20000});
    BOOST_TEST(wave::energy(sheet, {c}) == at_first, boost::test_tools::tolerance(1e-11));
    wave::solve(session, sheet, {.medium = {c, wave::damping_for_decay(20000)}, .steps = 20000});
    BOOST_TEST(wave::energy(sheet, {c}) == at_first * 1e-6, boost::test_tools::tolerance(0.02));
  }
  // A block of 6 by 15 points, 1 high, has 42 stretched pairs.
  BOOST_TEST(wave::energy(standard(session, 32, {}), {0.1}) == 0.1 * 42 / 2,
             boost::test_tools::tolerance(1e-14));
}

BOOST_AUTO_TEST_CASE(snapshots_end_on_the_last_step) {
  runtime::Session session;
  std::vector<Index> steps;
  standard(session, 20,
           {.steps = 25, .snapshot_interval = 10, .snapshot = [&](Index step) { steps.push_back(step); }});
  BOOST_TEST(steps == (std::vector<Index>{0, 10, 20, 25}));
}

BOOST_AUTO_TEST_CASE(an_unstable_step_is_refused) {
  runtime::Session session;
  for (const double c : {0.0, -0.1, std::nextafter(0.5, 1), std::nan(""), HUGE_VAL}) {
    BOOST_CHECK_THROW(standard(session, 8, {.medium = {c}, .steps = 1}), InputError);
  }
  BOOST_TEST(wave::amplitude(standard(session, 8, {.medium = {0.5}, .steps = 100000})) < 10);
}

// The rows of a small sheet are laid so far apart that their indices pass 2^32. Only they take memory.
BOOST_AUTO_TEST_CASE(indices_are_wider_than_32_bits, *boost::unit_test::precondition(can_map_sparsely)) {
  runtime::Session session;
  const Sheet start = standard(session, 12, {.steps = 5});
  constexpr Index kPitch = Index{1} << 29;
  const Buffer sparse(13 * kPitch * Index{sizeof(Point)});
  const View<Point> far_apart(reinterpret_cast<Point*>(sparse.data()), {13, 13}, kPitch);
  copy_cells(start.points(), far_apart);
  wave::WaveKernel kernel(wave::weights_of({}), false, {{13, 10}, 3, 3}, {}, {});
  engine::Simulation(session, {far_apart, {}}, kernel, {.tile = {13, 10}, .depth = 3, .halo = 3}).advance(30);
  copy_cells(far_apart, start.points());
  BOOST_TEST(same_bits(points_of(start), points_of(standard(session, 12, {.steps = 35}))));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
