#include "scree/engine/tile_task.hpp"

#include <algorithm>

#include "scree/runtime/team.hpp"

namespace scree::engine {
namespace {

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

Index scratch_bytes(const Rule& rule, Extent padded, Index cell_bytes, bool in_teams) {
  const Index copy_bytes =
      rule.streams() && !in_teams ? 0 : padded_pitch(padded) * padded.height * cell_bytes;
  return copy_bytes + rule.workspace_bytes(padded, cell_bytes);
}

TileTask::TileTask(Rect tile, Margins halo_depths, Rect reach) : bounds(tile), halo(halo_depths) {
  step.padded = tile.grown(halo).clipped(reach);
  step.owned = tile.relative_to(step.padded);
}

template <class Cells>
TileTask::Buffers<Cells> TileTask::sort_buffers(std::span<const Cells> buffers, Exchange exchange) const {
  auto next = buffers.begin();
  Buffers<Cells> sorted{*next++, {}, {}};
  for (const Rect edge : edges_read) {
    const Rect common = edge.clipped(exchange == Exchange::ghost ? step.padded : bounds);
    sorted.incoming.push_back({common.relative_to(step.padded), next++->window(common.relative_to(edge))});
  }
  for (const Rect edge : edges_written) sorted.outgoing.push_back({edge.relative_to(step.padded), *next++});
  return sorted;
}

void TileTask::run(Rule& rule, std::span<const RawView> buffers, std::byte* scratch) {
  const auto [body, incoming, outgoing] = sort_buffers(buffers, rule.exchange());
  const auto direct =
      resident ? rule.advance_resident(step, buffers.back().row(0), body, incoming, outgoing) : std::nullopt;
  if (direct) {
    report = *direct;
  } else if (step.padded == bounds || rule.streams()) {
    report = step.padded == bounds ? rule.advance(step, body, scratch)
                                   : rule.advance_streaming(step, body, incoming, scratch);
    fill_edges(body, outgoing);
  } else {
    report = advance_copy(rule, step, body, incoming, outgoing, scratch);
  }
  note_stirred(rule, outgoing);
}

void TileTask::run_as_team(Rule& rule, std::span<const RawView> buffers, std::span<std::byte* const> scratch,
                           bool by_columns) {
  Buffers<RawView> sorted = sort_buffers(buffers, Exchange::ghost);
  sorted.incoming.push_back({step.owned, sorted.body});
  const Index members = std::min(std::ssize(scratch), by_columns ? bounds.width() : bounds.height());
  const auto part_of = [&](Index member) {
    const auto cut = [&](Index low, Index high, Index at) { return low + (high - low) * at / members; };
    const auto [left, top, right, bottom] = bounds;
    const Rect part = by_columns ? Rect{cut(left, right, member), top, cut(left, right, member + 1), bottom}
                                 : Rect{left, cut(top, bottom, member), right, cut(top, bottom, member + 1)};
    const Rect padded = part.grown(halo).clipped(step.padded);
    return std::pair(
        TileStep{padded, part.relative_to(padded), step.steps, step.steps_before},
        RawView(scratch[member], padded.extent(), padded_pitch(padded.extent()), sorted.body.cell_bytes()));
  };

  // All read the tile before any writes it.
  std::vector<TileReport> reports(members);
  runtime::fork_join(
      members,
      [&](Index member) {
        const auto [part, cells] = part_of(member);
        const Rect wanted = part.padded.relative_to(step.padded);
        for (const auto& [where, source] : sorted.incoming) {
          const Rect common = where.clipped(wanted);
          if (!common.empty())
            copy_cells(source.window(common.relative_to(where)), cells.window(common.relative_to(wanted)));
        }
        reports[member] = rule.advance(part, cells, cells.row(cells.height()));
      },
      [&](Index member) {
        const auto [part, cells] = part_of(member);
        copy_cells(cells.window(part.owned),
                   sorted.body.window(part.owned.placed_in(part.padded).relative_to(bounds)));
      });

  for (const TileReport& part : reports)
    report = {report.restless || part.restless, std::max(report.last_change, part.last_change)};
  fill_edges(sorted.body, sorted.outgoing);
  note_stirred(rule, sorted.outgoing);
}

void TileTask::enqueue(Rule& rule, std::span<const device::View> buffers, device::Queue& queue) {
  const auto [body, incoming, outgoing] = sort_buffers(buffers, Exchange::ghost);
  device::View padded{nullptr, 0, step.padded.extent(), step.padded.width(), body.cell_bytes};
  queue.copy(body, padded.window(step.owned));
  for (const auto& patch : incoming) queue.copy(patch.cells, padded.window(patch.where));

  DeviceWork work = rule.enqueue(step, body.cell_bytes, queue);
  read_device_report_ = std::move(work.read_report);
  padded.offset = work.result;
  queue.copy(padded.window(step.owned), body);
  for (const auto& patch : outgoing) queue.copy(padded.window(patch.where), patch.cells);
}

void TileTask::take_device_report() {
  if (!read_device_report_) return;
  const auto [unrest, last_change] = read_device_report_();
  report = {.restless = !unrest.empty(), .last_change = last_change};
  stirred = {unrest.placed_in(step.padded).grown(halo.opposite())};
}

void TileTask::fill_edges(RawView body, std::span<const Patch> outgoing) const {
  for (const Patch& edge : outgoing) copy_cells(body.window(edge.where.relative_to(step.owned)), edge.cells);
}

void TileTask::note_stirred(const Rule& rule, std::span<const Patch> outgoing) {
  for (std::size_t i = 0; i < outgoing.size(); ++i) {
    if (rule.exchange() == Exchange::overflow) {
      note_overflow(outgoing[i].cells, edges_written[i], bounds, stirred);
    } else if (report.restless) {
      stirred.push_back(rule.unrest(outgoing[i].cells).placed_in(edges_written[i]).grown(halo.opposite()));
    }
  }
}

}  // namespace scree::engine
