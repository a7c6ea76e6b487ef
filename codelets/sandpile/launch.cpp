#include "codelets/sandpile/launch.hpp"

#include "codelets/programs.hpp"
#include "codelets/relay.hpp"
#include "codelets/sandpile/parameters.h"

namespace scree::sandpile {
namespace {

// The report, and then the top row's counts.
constexpr Index kReportBytes = round_up(SAND_REPORT_INTS * sizeof(int), sizeof(std::uint64_t));
Index findings_bytes(Index columns) { return kReportBytes + columns * Index{sizeof(std::uint64_t)}; }

Extent blocks_over(Extent cells) {
  return {divide_up(cells.width, SAND_CORE), divide_up(cells.height, SAND_CORE)};
}

}  // namespace

Index device_workspace_bytes(Extent padded, Index cell_bytes) {
  return Relay(padded, cell_bytes).end + findings_bytes(padded.width) +
         blocks_over(padded).cells() * 2 * SAND_SIDE * SAND_SIDE * cell_bytes;
}

DeviceSweeps::DeviceSweeps(device::Queue& queue, const TileJob& job, Index cell_bytes, bool count_top_row)
    : order_(job.order), owned_(job.owned), counted_columns_(count_top_row ? job.padded.width() : 0) {
  const Rect all = Rect::of(job.padded.extent());
  Relay relay(all.extent(), cell_bytes);
  queue.clear(relay.end, findings_bytes(counted_columns_));

  SandpileParameters parameters{};
  parameters.report = relay.end;
  parameters.top_row = counted_columns_ > 0 ? relay.end + kReportBytes : -1;
  parameters.spare = relay.end + findings_bytes(all.width());
  parameters.owned = box_of(job.owned);
  parameters.width = static_cast<int>(all.width());
  parameters.cell_bytes = static_cast<int>(cell_bytes);
  parameters.first_colour =
      job.order == Order::synchronous ? -1 : static_cast<int>(job.in_window(all, 0, nullptr).first_colour);
  const Index steps = job.sweeps * reach_of_sweep(job.order);
  for (Index done = 0; done < steps; done += SAND_MARGIN) {
    const Index left = std::max<Index>(0, steps - done - SAND_MARGIN);
    const Rect target = job.owned.grown(left).clipped(all);
    const Extent blocks = blocks_over(target.extent());
    parameters.source = box_of(job.owned.grown(steps - done).clipped(all));
    parameters.target = box_of(target);
    parameters.blocks_across = static_cast<int>(blocks.width);
    parameters.steps = static_cast<int>(steps - done - left);
    parameters.steps_before = static_cast<int>(done);
    parameters.is_last = left == 0 ? 1 : 0;
    relay.launch(queue, sandpile_program(), blocks.cells(), parameters);
  }
  result_ = relay.from;
  fetched_ = queue.fetch(relay.end, findings_bytes(counted_columns_));
}

Index DeviceSweeps::last_toppling() const {
  return divide_up(report()[SAND_LAST_TOPPLING], reach_of_sweep(order_));
}

Rect DeviceSweeps::unstable() const {
  if (report()[SAND_RIGHT] == 0) return {};
  return {owned_.right - report()[SAND_FROM_RIGHT], owned_.bottom - report()[SAND_FROM_BOTTOM],
          report()[SAND_RIGHT], report()[SAND_BOTTOM]};
}

std::span<const std::uint64_t> DeviceSweeps::top_row_topplings() const {
  return {reinterpret_cast<const std::uint64_t*>(fetched_.get() + kReportBytes),
          static_cast<std::size_t>(counted_columns_)};
}

}  // namespace scree::sandpile
