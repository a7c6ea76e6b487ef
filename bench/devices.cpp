#include <fmt/format.h>

#include <cstdlib>

#include "bench/groups.hpp"
#include "scree/geometry/error.hpp"
#include "scree/percolation/simulation.hpp"
#include "scree/runtime/stopwatch.hpp"
#include "scree/sandpile/starts.hpp"
#include "scree/sandpile/topple.hpp"
#include "scree/wave/solve.hpp"
#include "scree/wave/starts.hpp"

namespace scree::bench {
namespace {

// The same tiles in every row, so that only the placement differs.
template <sandpile::Kernel OnCpu>
void sandpile_job(runtime::Session& session) {
  sandpile::topple(session, sandpile::filled_start({1024, 1024}, 4),
                   {.order = sandpile::Order::synchronous,
                    .kernel = OnCpu,
                    .tile_width = 256,
                    .tile_height = 256,
                    .depth = 32,
                    .iteration_limit = 2048,
                    .lazy = false});
}

void wave_job(runtime::Session& session) {
  wave::Sheet sheet({1023, 1023});
  wave::raise_block(sheet);
  wave::solve(session, sheet, {.steps = 96, .settings = {256, 256, 16}});
}

void percolation_job(runtime::Session& session) {
  percolation::Lattice lattice(1024, 1024, percolation::Start::full);
  percolation::advance_to(session, lattice, {.p = 0.71}, 2048, {1024, 64, 256});
}

void print_row(const char* name, const runtime::SessionOptions& options) {
  runtime::Session session(options);
  std::string line = fmt::format("  {:<14}", name);
  for (const auto job : {sandpile_job<sandpile::Kernel::bits>, sandpile_job<sandpile::Kernel::plain>,
                         wave_job, percolation_job}) {
    job(session);  // builds the kernel, and calibrates the model
    const runtime::TaskCounts before = session.tasks_run();
    const runtime::Stopwatch stopwatch;
    job(session);
    const double seconds = stopwatch.seconds();
    const runtime::TaskCounts after = session.tasks_run();
    line +=
        fmt::format(" {:7.3f} s {:5} {:5}", seconds, after.cpu - before.cpu, after.opencl - before.opencl);
  }
  fmt::print("{}\n", line);
}

void placements() {
  constexpr runtime::Devices kBoth{.cpu = true, .opencl = true};
  setenv("POCL_MAX_PTHREAD_COUNT", "1", 0);  // a core for the device, and one for the CPU worker
  fmt::print(
      "devices: the time, and the tasks on one CPU worker and on OpenCL\n  {:14} {:>21} {:>21} {:>21} "
      "{:>21}\n",
      "", "sandpile", "sandpile -wt default", "wave", "percolation");
  try {
    print_row("OpenCL alone", {.devices = runtime::Devices{.opencl = true}});
  } catch (const InputError& error) {
    return fmt::print("  Skipped: {}\n", error.what());
  }
  print_row("CPU alone", {.workers = 1, .devices = runtime::Devices{.cpu = true}});
  for (const char* scheduler : {"eager", "dmda", "modular-heft"})
    print_row(scheduler, {.workers = 1, .scheduler = scheduler, .devices = kBoth});
}

}  // namespace

std::vector<Group> device_groups() { return {{"devices", placements}}; }

}  // namespace scree::bench
