// The bit-sliced kernel alone, on one core, for each instruction set that runs here.
#include <fmt/format.h>
#include <hwy/targets.h>

#include "bench/groups.hpp"
#include "codelets/sandpile/bits.hpp"
#include "scree/geometry/grid.hpp"
#include "scree/runtime/stopwatch.hpp"
#include "scree/sandpile/domain.hpp"
#include "scree/sandpile/starts.hpp"

namespace scree::bench {
namespace {

double bit_updates_a_second(Extent cells, sandpile::Order order, bool masked) {
  constexpr Index kSweeps = 1024;
  const sandpile::Domain domain = masked ? sandpile::Domain::disc(cells) : sandpile::Domain();
  const Buffer memory(sandpile::bit_planes_bytes(cells, masked));
  const sandpile::BitPlanes planes{memory.data(), cells, order, 0, masked};
  const sandpile::SweepJob job{.order = order, .sweeps = kSweeps, .lazy = false, .watched = Rect::of(cells)};
  const sandpile::Heights start = sandpile::filled_start(cells, 3);
  for (Index row = 0; row < cells.height; ++row) {
    for (Index column = row % 2; column < cells.width; column += 2)
      sandpile::set_height(start.view(), row, column, 7);
  }
  domain.clear_outside(start.view(), {});
  sandpile::mark_sinks(planes, domain.sinks(job.watched));
  if (!sandpile::slice(planes, job.watched, start.view())) throw std::logic_error("The start is too tall.");
  double best = HUGE_VAL;
  for (int run = 0; run < 20; ++run) {
    const runtime::Stopwatch stopwatch;
    sandpile::sweep_bits(planes, job);
    best = std::min(best, stopwatch.seconds());
  }
  return static_cast<double>(kSweeps * cells.cells()) / best;
}

void print_bit_kernel() {
  fmt::print("bit-kernel: G updates/s, asynchronous and synchronous\n");
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const auto& [cells, masked] : {std::pair(Extent{256, 256}, false),
                                        {{640, 640}, false},
                                        {{1024, 1024}, false},
                                        {{1024, 1024}, true},
                                        {{3000, 2000}, false}}) {
      fmt::print("  {:<8} {:>4}x{:<4} {:<4} {:6.0f} {:6.0f}\n", hwy::TargetName(target), cells.width,
                 cells.height, masked ? "disc" : "",
                 bit_updates_a_second(cells, sandpile::Order::asynchronous, masked) / 1e9,
                 bit_updates_a_second(cells, sandpile::Order::synchronous, masked) / 1e9);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace

std::vector<Group> bit_kernel_groups() { return {{"bit-kernel", print_bit_kernel}}; }

}  // namespace scree::bench
