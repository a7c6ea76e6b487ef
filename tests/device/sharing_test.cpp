// Cores and a device in one run, as the planner divides them; and the head start's folds and masks on a
// device.
#include "scree/engine/simulation.hpp"
#include "scree/sandpile/kernel.hpp"
#include "tests/support/command.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/random.hpp"
#include "tests/support/reference.hpp"

namespace scree::test {

BOOST_AUTO_TEST_SUITE(opencl_sharing, *boost::unit_test::precondition(has_opencl))

BOOST_AUTO_TEST_CASE(rows_of_tiles_run_where_they_are_placed) {
  using runtime::Placement;
  runtime::Session session({.workers = 1, .devices = kCpuAndOpenCl});
  Random random(1);
  for (int trial = 0; trial < 6; ++trial) {
    sandpile::Plan plan{{.tile = {random.between(20, 70), 8}, .depth = 8, .halo = 8, .lazy = false},
                        sandpile::Order::synchronous};
    plan.rounds_at_once = 4;
    plan.sharing.rows = {{random.between(30, 60), Placement::accelerators},
                         {8, Placement::anywhere},
                         {random.between(8, 20), Placement::cpu}};
    const Extent extent{70, plan.sharing.rows[0].height + 8 + plan.sharing.rows[2].height};
    Cells start(extent.cells());
    for (auto& cell : start) cell = random.between(3, 7);
    ReferencePile pile(extent, start);
    const sandpile::Heights heights = pile.as_heights();
    sandpile::TopplingKernel kernel(plan, session.machine().l1_bytes, extent);
    const runtime::TaskCounts before = session.tasks_run();
    engine::Simulation simulation(session, heights, kernel, plan);
    simulation.advance(40);
    const runtime::TaskCounts after = session.tasks_run();
    simulation.synchronise();

    for (int sweep = 0; sweep < 40; ++sweep) pile.sweep_synchronously();
    BOOST_TEST((cells_of(heights.view()) == pile.heights));
    const Index of_a_row = 5 * divide_up(extent.width, plan.tile.width);
    BOOST_TEST(std::min(after.opencl - before.opencl, after.cpu - before.cpu) >= of_a_row);
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(opencl_sharing_apps, Shell, *boost::unit_test::precondition(has_opencl))

BOOST_AUTO_TEST_CASE(a_first_run_keeps_a_small_job_and_a_slow_device_apart) {
  const std::string first_run = "STARPU_PERF_MODEL_DIR=$PWD/models ";
  for (const std::string job : {"asandpile -s 600", "wave2d -s 300 -i 50", "percolation --replicas 99"})
    BOOST_TEST(json(first_run + job + " --devices cpu,opencl")["tasks"]["opencl"] == 0, job);
  // This one is long enough to try the device. How often depends on its speed, but no tile goes there.
  const std::string job = "ssandpile -s 4096 -i 4096 -sh --workers 1 --devices cpu";
  const auto report = json(first_run + job + ",opencl");
  BOOST_TEST(
      (report["tasks"]["opencl"] >= 2 && report["bytes_moved"] == 0 && report["hash"] == json(job)["hash"]),
      report.dump());
}

BOOST_AUTO_TEST_CASE(the_head_start_folds_and_masks_on_a_device) {
  for (const std::string job :
       {"--cells 400 --fill 4", "--cells 401 --fill 4", "--cells 90 --disc --identity"}) {
    const auto report = json("asandpile -o -sh " + job);
    BOOST_TEST((report["hash"] == json("asandpile -sh " + job)["hash"] && report["tasks"]["opencl"] > 0),
               job);
    BOOST_TEST(report["tile_width"] <= 256, job);
  }
}

BOOST_AUTO_TEST_CASE(a_trace_has_the_copies_that_starpu_counted) {
  const auto report = json("wave2d -o -s 255 -ts 128 --depth 4 -i 8 -t");
  const Index traced = std::stol(run("awk '$1 == 8 { sum += $8 } END { print sum }' trace.paje").out);
  // The sheet goes there and back. The last edges come home only as their handles go, with no task.
  BOOST_TEST((traced >= 2L * 256 * 256 * 16 && traced <= report["bytes_moved"]), traced);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
