#include "codelets/sandpile/launch.hpp"

#include <vector>

#include "codelets/double_buffer.hpp"
#include "codelets/programs.hpp"
#include "codelets/sandpile/parameters.h"

namespace scree::sandpile {
namespace {

// The findings that the host fetches are the kernel's report, followed by the top row's counts of topplings.
constexpr Index kReportBytes = round_up(SAND_REPORT_INTS * sizeof(int), sizeof(std::uint64_t));
Index findings_bytes(Index columns) {
  return round_up(kReportBytes + columns * Index{sizeof(std::uint64_t)}, 256);
}

Extent blocks_over(Extent cells) {
  return {divide_up(cells.width, SAND_CORE_COLUMNS), divide_up(cells.height, SAND_CORE_ROWS)};
}

Index planes_bytes(Extent cells) { return blocks_over(cells).cells() * SAND_CORE_WORDS * Index{sizeof(u32)}; }

Index spare_bytes(Extent cells, Index cell_bytes) {
  return blocks_over(cells).cells() * 2 * SAND_ROWS * SAND_COLUMNS * cell_bytes;
}

Index sink_rows_bytes(Extent cells) {
  return cells.height * (divide_up(cells.width, Sinks::kWordBits) + 1) * Index{sizeof(u64)};
}

Index sink_columns_bytes(Extent cells) {
  return blocks_over(cells).cells() * SAND_WORDS * SAND_COLUMNS * Index{sizeof(u32)};
}

// To that offset.
void send_sinks(device::Queue& queue, const Sinks& sinks, Extent cells, Index offset,
                SandpileParameters& parameters) {
  parameters.sink_rows = sinks.none() ? -1 : offset;
  parameters.sink_columns = offset + sink_rows_bytes(cells);
  if (sinks.none()) return;
  parameters.sink_pitch = static_cast<int>(sinks.words_in(0).size());
  parameters.sink_shift = static_cast<int>(sinks.first_bit());
  std::vector<std::uint64_t> words;
  words.reserve(cells.height * parameters.sink_pitch);
  for (Index row = 0; row < cells.height; ++row)
    words.insert(words.end(), sinks.words_in(row).begin(), sinks.words_in(row).end());
  queue.send(std::as_bytes(std::span(words)), offset);
}

}  // namespace

void enqueue_copy(device::Queue& queue, const device::View& first, Index row_step, Index column_step,
                  const device::View& to) {
  const ImageParameters parameters{.from = first.offset,
                                   .to = to.offset,
                                   .row_step = row_step,
                                   .column_step = column_step,
                                   .columns = static_cast<int>(to.extent.width),
                                   .rows = static_cast<int>(to.extent.height),
                                   .pitch = static_cast<int>(to.pitch),
                                   .cell_bytes = static_cast<int>(to.cell_bytes)};
  queue.launch(*sandpile_program().companion, divide_up(to.extent.cells(), device::kBlockThreads),
               std::as_bytes(std::span(&parameters, 1)));
}

Index device_workspace_bytes(Extent padded, Index cell_bytes) {
  return DoubleBuffer(padded, cell_bytes).end + findings_bytes(padded.width) + 2 * planes_bytes(padded) +
         spare_bytes(padded, cell_bytes) + sink_rows_bytes(padded) + sink_columns_bytes(padded);
}

DeviceSweeps::DeviceSweeps(device::Queue& queue, const TileJob& job, Index cell_bytes, bool count_top_row)
    : order_(job.order), owned_(job.owned), counted_columns_(count_top_row ? job.padded.width() : 0) {
  const Rect all = Rect::of(job.padded.extent());
  DoubleBuffer buffers(all.extent(), cell_bytes);
  queue.clear(buffers.end, findings_bytes(counted_columns_));

  SandpileParameters parameters{};
  parameters.report = buffers.end;
  parameters.top_row = counted_columns_ > 0 ? buffers.end + kReportBytes : -1;
  parameters.planes_from = buffers.end + findings_bytes(all.width());
  parameters.planes_to = parameters.planes_from + planes_bytes(all.extent());
  parameters.spare = parameters.planes_to + planes_bytes(all.extent());
  send_sinks(queue, job.sinks, all.extent(), parameters.spare + spare_bytes(all.extent(), cell_bytes),
             parameters);
  constexpr int kNowhere = -2 * SAND_ROWS;
  parameters.relay_column = job.relays.last_column ? static_cast<int>(all.right - 1) : kNowhere;
  parameters.relay_row = job.relays.last_row ? static_cast<int>(all.bottom - 1) : kNowhere;
  parameters.owned = box_of(job.owned);
  parameters.width = static_cast<int>(all.width());
  parameters.cell_bytes = static_cast<int>(cell_bytes);
  parameters.first_colour =
      job.order == Order::synchronous ? -1 : static_cast<int>(job.in_window(all, 0, nullptr).first_colour);
  const Index steps = job.sweeps * reach_of_sweep(job.order);
  const Rect source = job.owned.grown(steps).clipped(all);
  const Extent blocks = blocks_over(source.extent());
  parameters.source = box_of(source);
  parameters.blocks_across = static_cast<int>(blocks.width);
  parameters.blocks_down = static_cast<int>(blocks.height);
  for (Index left = steps; left > 0; left -= SAND_MARGIN) {
    ++parameters.launch;
    parameters.steps = static_cast<int>(std::min<Index>(left, SAND_MARGIN));
    parameters.is_last = left <= SAND_MARGIN ? 1 : 0;
    buffers.launch(queue, sandpile_program(), blocks.cells(), parameters);
    std::swap(parameters.planes_from, parameters.planes_to);
  }
  result_ = buffers.from;
  fetched_ = queue.fetch(buffers.end, findings_bytes(counted_columns_));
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
