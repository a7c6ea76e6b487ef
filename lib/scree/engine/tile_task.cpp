#include "scree/engine/tile_task.hpp"

#include <algorithm>

namespace scree::engine {
namespace {

// Rows start on cache lines.
Index padded_pitch(Extent padded) { return round_up(padded.width, 64); }

bool all_zero(RawView cells) {
  std::byte seen{};
  for (Index row = 0; row < cells.height() && seen == std::byte{}; ++row) {
    for (const std::byte byte : std::span(cells.row(row), cells.row_bytes())) seen |= byte;
  }
  return seen == std::byte{};
}

// An edge faces up to three tiles: its middle, and the corners that stick out past `tile`.
void note_overflow(RawView overflow, Rect edge, Rect tile, std::vector<Rect>& stirred) {
  const Index left = std::clamp(tile.left, edge.left, edge.right);
  const Index right = std::clamp(tile.right, edge.left, edge.right);
  for (const Rect part :
       {Rect{edge.left, edge.top, left, edge.bottom}, Rect{left, edge.top, right, edge.bottom},
        Rect{right, edge.top, edge.right, edge.bottom}}) {
    if (!part.empty() && !all_zero(overflow.window(part.relative_to(edge)))) stirred.push_back(part);
  }
}

TileReport advance_copy(Rule& rule, const TileStep& step, RawView body, std::span<const Patch> incoming,
                        std::span<const Patch> outgoing, std::byte* scratch) {
  const RawView cells(scratch, step.padded.extent(), padded_pitch(step.padded.extent()), body.cell_bytes());
  copy_cells(body, cells.window(step.owned));
  if (rule.exchange() == Exchange::ghost) {
    for (const Patch& patch : incoming) copy_cells(patch.cells, cells.window(patch.where));
  } else {
    for (const Patch& patch : outgoing) clear_cells(cells.window(patch.where));
    for (const Patch& patch : incoming) rule.absorb(step, cells, patch);
  }
  const TileReport report = rule.advance(step, cells, cells.row(cells.height()));
  copy_cells(cells.window(step.owned), body);
  for (const Patch& patch : outgoing) copy_cells(cells.window(patch.where), patch.cells);
  return report;
}

}  // namespace

Index scratch_bytes(const Rule& rule, Extent padded, Index cell_bytes) {
  const Index copy_bytes = rule.streams() ? 0 : padded_pitch(padded) * padded.height * cell_bytes;
  return copy_bytes + rule.workspace_bytes(padded, cell_bytes);
}

TileTask::TileTask(Rect tile, Margins halo_depths, Rect reach) : bounds(tile), halo(halo_depths) {
  step.padded = tile.grown(halo).clipped(reach);
  step.owned = tile.relative_to(step.padded);
}

void TileTask::run(Rule& rule, std::span<const RawView> buffers, std::byte* scratch) {
  const bool ghosts = rule.exchange() == Exchange::ghost;
  auto next_buffer = buffers.begin();
  const RawView body = *next_buffer++;
  std::byte* state = resident ? next_buffer++->row(0) : nullptr;
  std::vector<Patch> incoming;
  for (const Rect edge : edges_read) {
    const Rect common = edge.clipped(ghosts ? step.padded : bounds);
    incoming.push_back({common.relative_to(step.padded), next_buffer++->window(common.relative_to(edge))});
  }
  std::vector<Patch> outgoing;
  for (const Rect edge : edges_written) outgoing.push_back({edge.relative_to(step.padded), *next_buffer++});

  const auto direct = resident ? rule.advance_resident(step, state, body, incoming, outgoing) : std::nullopt;
  if (direct) {
    report = *direct;
  } else if (step.padded == bounds || rule.streams()) {
    report = step.padded == bounds ? rule.advance(step, body, scratch)
                                   : rule.advance_streaming(step, body, incoming, scratch);
    for (const Patch& edge : outgoing)
      copy_cells(body.window(edge.where.relative_to(step.owned)), edge.cells);
  } else {
    report = advance_copy(rule, step, body, incoming, outgoing, scratch);
  }

  for (std::size_t i = 0; i < outgoing.size(); ++i) {
    if (!ghosts) {
      note_overflow(outgoing[i].cells, edges_written[i], bounds, stirred);
    } else if (report.restless) {
      stirred.push_back(rule.unrest(outgoing[i].cells).placed_in(edges_written[i]).grown(halo.opposite()));
    }
  }
}

}  // namespace scree::engine
