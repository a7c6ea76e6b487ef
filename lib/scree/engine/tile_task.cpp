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
  for (const Rect part : {Rect{edge.left, edge.top, left, edge.bottom}, Rect{left, edge.top, right, edge.bottom},
                          Rect{right, edge.top, edge.right, edge.bottom}}) {
    if (!part.empty() && !all_zero(overflow.window(part.relative_to(edge)))) stirred.push_back(part);
  }
}

}  // namespace

Index scratch_bytes(const Rule& rule, Extent padded, Index cell_bytes) {
  return padded_pitch(padded) * padded.height * cell_bytes + rule.workspace_bytes(padded, cell_bytes);
}

void TileTask::run(Rule& rule, std::span<const RawView> buffers, std::byte* scratch) {
  const RawView body = buffers.front();
  const auto read = buffers.subspan(1, edges_read.size());
  const auto written = buffers.last(edges_written.size());
  const bool ghosts = rule.exchange() == Exchange::ghost;
  const bool has_halo = padded != bounds;

  TileStep step{body, bounds.relative_to(padded), padded, steps, scratch};
  if (has_halo) {
    step.cells = RawView(scratch, padded.extent(), padded_pitch(padded.extent()), body.cell_bytes());
    step.workspace = step.cells.row(padded.height());
    copy_cells(body, step.cells.window(step.owned));
  }
  const auto within_step = [&](Rect cells) { return step.cells.window(cells.relative_to(padded)); };
  if (!ghosts) {
    for (const Rect edge : edges_written) clear_cells(within_step(edge));
  }
  for (std::size_t i = 0; i < read.size(); ++i) {
    const Rect common = edges_read[i].clipped(ghosts ? padded : bounds);
    const RawView incoming = read[i].window(common.relative_to(edges_read[i]));
    if (ghosts) {
      copy_cells(incoming, within_step(common));
    } else {
      rule.absorb(incoming, step, common.relative_to(padded));
    }
  }

  const TileReport report = rule.advance(step);

  if (has_halo) copy_cells(step.cells.window(step.owned), body);
  for (std::size_t i = 0; i < written.size(); ++i) {
    copy_cells(within_step(edges_written[i]), written[i]);
    if (!ghosts) note_overflow(written[i], edges_written[i], bounds, stirred);
  }
  last_change = report.last_change;
  restless = !report.unrest.empty();
  if (restless && ghosts) stirred.push_back(report.unrest.placed_in(padded).grown(halo));
}

}  // namespace scree::engine
