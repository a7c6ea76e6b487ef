#include "codelets/lattice/launch.hpp"

#include <vector>

#include "codelets/double_buffer.hpp"
#include "codelets/lattice/parameters.h"
#include "codelets/programs.hpp"

namespace scree::sandpile {
namespace {

constexpr Index kLatticeReportBytes = 256;

// An even number, so that a word's cells all have one parity.
Index words_in_row(Extent padded) { return round_up(divide_up(padded.width, 32), 2); }
Index plane_bytes(Extent padded) { return words_in_row(padded) * padded.height * Index{sizeof(u32)}; }

u64 packed(std::span<const NeighbourOffset> offsets) {
  u64 bytes = 0;
  for (const auto [down, right, deeper] : offsets)
    bytes = bytes << 8 | (right + 1) | (down + 1) << 2 | (deeper + 1) << 4;
  return bytes;
}

// Empty if the tile has none.
std::vector<u32> sink_bits(const LatticeJob& job) {
  std::vector<u32> bits;
  const Rect padded = job.padded;
  const Index words = words_in_row(padded.extent());
  for (Index row = padded.top; row < padded.bottom; ++row) {
    job.for_each_sink_run({padded.left, row, padded.right, row + 1}, [&](Index left, Index right) {
      bits.resize(words * padded.height());
      for (Index at = left - padded.left, end = right - padded.left; at < end; at += 32 - at % 32)
        bits[(row - padded.top) * words + at / 32] |= ~0U >> (32 - std::min<Index>(end - at, 32)) << at % 32;
    });
  }
  return bits;
}

LatticeParameters parameters_of(const LatticeJob& job, Index cell_bytes) {
  const LatticeGraph& graph = job.graph;
  LatticeParameters parameters{};
  parameters.even_offsets = packed(graph.offsets(0));
  parameters.odd_offsets = packed(graph.offsets(1));
  parameters.owned = box_of(job.owned);
  parameters.width = static_cast<int>(job.padded.width());
  parameters.rows = static_cast<int>(job.padded.height());
  parameters.cell_bytes = static_cast<int>(cell_bytes);
  parameters.words = static_cast<int>(words_in_row(job.padded.extent()));
  parameters.degree = graph.degree();
  parameters.first_parity = static_cast<int>((job.padded.top + job.padded.left) & 1);
  parameters.layer_rows = graph.is_solid() ? static_cast<int>(graph.y.length) : 0;
  parameters.first_in_layer = static_cast<int>(LatticeAxis{graph.y.length, true}.wrapped(job.padded.top));
  parameters.closes_columns = job.closes_columns() ? 1 : 0;
  parameters.closes_rows = job.closes_rows() ? 1 : 0;
  parameters.closes_layer = graph.y.periodic ? 1 : 0;
  return parameters;
}

}  // namespace

Index lattice_device_bytes(Extent padded, Index cell_bytes) {
  return DoubleBuffer(padded, cell_bytes).end + kLatticeReportBytes +
         (LATTICE_PLANES + 1) * plane_bytes(padded);
}

DeviceLatticeSweeps::DeviceLatticeSweeps(device::Queue& queue, const LatticeJob& job, Index cell_bytes)
    : owned_(job.owned) {
  const Extent padded = job.padded.extent();
  DoubleBuffer buffers(padded, cell_bytes);
  LatticeParameters parameters = parameters_of(job, cell_bytes);
  parameters.report = buffers.end;
  parameters.planes = parameters.report + kLatticeReportBytes;
  queue.clear(parameters.report, kLatticeReportBytes);
  const std::vector<u32> sinks = sink_bits(job);
  parameters.sinks = sinks.empty() ? -1 : parameters.planes + LATTICE_PLANES * plane_bytes(padded);
  if (!sinks.empty()) queue.send(std::as_bytes(std::span(sinks)), parameters.sinks);

  const auto launch = [&](int phase, DoubleBuffer& copies) {
    parameters.phase = phase;
    copies.launch(queue, lattice_program(),
                  divide_up(parameters.words * padded.height, device::kBlockThreads), parameters);
  };
  DoubleBuffer unswapped = buffers;
  launch(LATTICE_SLICE, unswapped);
  while (parameters.sweep < job.sweeps) {
    ++parameters.sweep;
    launch(LATTICE_SWEEP, buffers);
  }
  result_ = buffers.from;
  launch(LATTICE_UNSLICE, buffers);
  report_ = queue.fetch(parameters.report, kLatticeReportBytes);
}

Index DeviceLatticeSweeps::last_toppling() const { return report()[LATTICE_LAST_TOPPLING]; }

Rect DeviceLatticeSweeps::unstable() const {
  if (report()[LATTICE_RIGHT] == 0) return {};
  return {owned_.right - report()[LATTICE_FROM_RIGHT], owned_.bottom - report()[LATTICE_FROM_BOTTOM],
          report()[LATTICE_RIGHT], report()[LATTICE_BOTTOM]};
}

}  // namespace scree::sandpile
