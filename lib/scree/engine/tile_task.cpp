#include "scree/engine/tile_task.hpp"

#include <algorithm>
#include <utility>

#include "scree/geometry/grid.hpp"
#include "scree/geometry/transpose.hpp"
#include "scree/runtime/team.hpp"

namespace scree::engine {
namespace {

// An edge faces up to three tiles: its middle, and the corners that stick out past `tile`.
void note_overflow(RawView overflow, Rect edge, Rect tile, std::vector<Rect>& affected) {
  const Index left = std::clamp(tile.left, edge.left, edge.right);
  const Index right = std::clamp(tile.right, edge.left, edge.right);
  for (const Rect part :
       {Rect{edge.left, edge.top, left, edge.bottom}, Rect{left, edge.top, right, edge.bottom},
        Rect{right, edge.top, edge.right, edge.bottom}}) {
    if (!part.empty() && !all_zero(overflow.window(part.relative_to(edge)))) affected.push_back(part);
  }
}

}  // namespace

std::vector<runtime::Access> TileTask::claim_buffers(TileStore& tiles, Index round) {
  constexpr std::size_t kUsualBuffers = 14;
  const bool ghosts = setup_.forms.overflow == nullptr;
  TileData& own = tiles.data(tile_);
  std::vector<runtime::Access> accesses;
  accesses.reserve(kUsualBuffers);
  edges_read.reserve(kUsualBuffers);
  edges_written.reserve(kSides.size());
  accesses.push_back({&own.body(), runtime::Mode::read_write});
  setup_.tiling.for_each_image(step.padded, [&](Index neighbour, Rect copy) {
    const Rect image = setup_.tiling.bounds(neighbour).placed_in(copy);
    if (image == bounds || (!ghosts && !tiles.has_data(neighbour))) return;
    const bool is_transposed = setup_.is_left_out(neighbour);
    const TileData::Edges& edges =
        tiles.data(is_transposed ? setup_.transpose_of(neighbour) : neighbour).edges_before(round);
    if (!ghosts && edges.round != round - 1) return;  // older overflow has been delivered
    const Side side = side_facing({neighbour, image}, {tile_, bounds}, setup_.forms.exchange(),
                                  tiles.owners(), setup_.tiling.counts().width);
    const Edge& edge = edges.sides[is_transposed ? transposed(side) : side];
    accesses.push_back({&edge.handle, runtime::Mode::read});
    edges_read.push_back(
        {is_transposed ? transposed(edge.cells) : edge.cells.placed_in(copy), is_transposed});
  });
  for (const Edge& edge : own.claim_edges(round).sides) {
    if (edge.cells.empty()) continue;
    accesses.push_back({&edge.handle, runtime::Mode::write});
    edges_written.push_back(edge.cells);
  }
  if (const runtime::Handle* cells = tiles.read_only_of(tile_))
    accesses.push_back({cells, runtime::Mode::read});
  if (const runtime::Handle* state = tiles.resident_of(tile_)) {
    accesses.push_back({state, runtime::Mode::read_write});
    resident = true;
  }
  return accesses;
}

TileResult TileTask::advance_copy(const Buffers<RawView>& buffers, std::byte* scratch) const {
  const auto& [body, incoming, outgoing, read_only] = buffers;
  const RawView cells(scratch, step.padded.extent(), padded_pitch(step.padded.extent()), body.cell_bytes());
  copy_cells(body, cells.window(step.owned));
  if (OverflowForm* overflow = setup_.forms.overflow) {
    for (const Patch& patch : outgoing) clear_cells(cells.window(patch.where));
    for (const Patch& patch : incoming) overflow->absorb(step, cells, patch);
  } else {
    for (const Patch& patch : incoming) copy_cells(patch.cells, cells.window(patch.where));
  }
  for_each_reflection(setup_.plan.boundaries, setup_.tiling.grid(), step.padded,
                      [&](const Reflection& image) {
                        copy_flipped(cells.window(image.source), cells.window(image.target), image.across);
                      });
  const TileResult advanced = setup_.kernel.advance(step, cells, cells.row(cells.height()));
  copy_cells(cells.window(step.owned), body);
  for (const Patch& patch : outgoing) copy_cells(cells.window(patch.where), patch.cells);
  return advanced;
}

template <class Cells>
TileTask::Buffers<Cells> TileTask::sort_buffers(std::span<const Cells> buffers) const {
  auto next = buffers.begin();
  Buffers<Cells> sorted{*next++, {}, {}, {}};
  for (const auto& [edge, is_transposed] : edges_read) {
    const Rect common = edge.clipped(setup_.forms.overflow == nullptr ? step.padded : bounds);
    const Rect part = common.relative_to(edge);
    sorted.incoming.push_back(
        {common.relative_to(step.padded), next++->window(is_transposed ? transposed(part) : part)});
  }
  for (const Rect edge : edges_written) sorted.outgoing.push_back({edge.relative_to(step.padded), *next++});
  if (setup_.forms.read_only != nullptr) sorted.read_only = *next;
  return sorted;
}

void TileTask::run(std::span<const RawView> buffers, std::byte* scratch) {
  Buffers<RawView> sorted = sort_buffers(buffers);
  auto& [body, incoming, outgoing, read_only] = sorted;
  step.read_only = read_only;
  step.workspace = scratch;
  std::vector<RawGrid> transposes;
  for (std::size_t i = 0; i < incoming.size(); ++i) {
    if (!edges_read[i].is_transposed) continue;
    transposes.emplace_back(incoming[i].where.extent(), body.cell_bytes());
    copy_transposed(std::exchange(incoming[i].cells, transposes.back().view()), transposes.back().view());
  }
  const Forms& forms = setup_.forms;
  const auto kept =
      resident ? forms.resident->advance_resident(step, buffers.back().row(0), body, incoming, outgoing)
               : std::nullopt;
  if (kept) {
    result = *kept;
  } else if (step.padded == bounds) {
    result = setup_.kernel.advance(step, body, scratch);
    fill_edges(body, outgoing);
  } else if (forms.streaming != nullptr && !setup_.has_mirror_images) {
    result = forms.streaming->advance_streaming(step, body, incoming, scratch);
    fill_edges(body, outgoing);
  } else {
    result = advance_copy(sorted, scratch);
  }
  note_affected(outgoing);
}

void TileTask::run_as_team(std::span<const RawView> buffers, std::span<std::byte* const> scratch) {
  // Rows that are not cut into tiles may be rings that close in the kernel, so those stay whole.
  const bool by_columns = setup_.tiling.counts().width > 1 && bounds.width() > bounds.height();
  Buffers<RawView> sorted = sort_buffers(buffers);
  sorted.incoming.push_back({step.owned, sorted.body});
  const Index members = std::min(std::ssize(scratch), by_columns ? bounds.width() : bounds.height());
  const auto slice_of = [&](Index member) {
    const auto cut = [&](Index low, Index high, Index at) { return low + (high - low) * at / members; };
    const auto [left, top, right, bottom] = bounds;
    const Rect part = by_columns ? Rect{cut(left, right, member), top, cut(left, right, member + 1), bottom}
                                 : Rect{left, cut(top, bottom, member), right, cut(top, bottom, member + 1)};
    const Rect padded = part.grown(setup_.plan.halo).clipped(step.padded);
    const RawView read_only = setup_.forms.read_only != nullptr
                                  ? sorted.read_only.window(padded.relative_to(step.padded))
                                  : RawView();
    return std::pair(
        TileStep{padded, part.relative_to(padded), step.steps, step.steps_before, read_only},
        RawView(scratch[member], padded.extent(), padded_pitch(padded.extent()), sorted.body.cell_bytes()));
  };

  // All read the tile before any writes it.
  std::vector<TileResult> results(members);
  runtime::fork_join(
      members,
      [&](Index member) {
        const auto [part, cells] = slice_of(member);
        const Rect wanted = part.padded.relative_to(step.padded);
        for (const auto& [where, source] : sorted.incoming) {
          const Rect common = where.clipped(wanted);
          if (!common.empty())
            copy_cells(source.window(common.relative_to(where)), cells.window(common.relative_to(wanted)));
        }
        results[member] = setup_.kernel.advance(part, cells, cells.row(cells.height()));
      },
      [&](Index member) {
        const auto [part, cells] = slice_of(member);
        copy_cells(cells.window(part.owned),
                   sorted.body.window(part.owned.placed_in(part.padded).relative_to(bounds)));
      });

  for (const TileResult& part : results)
    result = {result.active || part.active, std::max(result.last_change, part.last_change)};
  fill_edges(sorted.body, sorted.outgoing);
  note_affected(sorted.outgoing);
}

void TileTask::enqueue(std::span<const device::View> buffers, device::Queue& queue) {
  const auto [body, incoming, outgoing, read_only] = sort_buffers(buffers);
  step.read_only_on_device = read_only;
  device::View padded{nullptr, 0, step.padded.extent(), step.padded.width(), body.cell_bytes};
  queue.copy(body, padded.window(step.owned));
  for (std::size_t i = 0; i < incoming.size(); ++i) {
    const auto& [where, cells] = incoming[i];
    if (!edges_read[i].is_transposed) {
      queue.copy(cells, padded.window(where));
      continue;
    }
    // Kernels see only the workspace, whose second copy of the tile is free as yet.
    const device::View spare{nullptr, padded.extent.cells() * body.cell_bytes, cells.extent,
                             cells.extent.width, body.cell_bytes};
    queue.copy(cells, spare);
    setup_.forms.images->enqueue_image(spare, padded.window(where), Image::transposed, queue);
  }
  for_each_reflection(
      setup_.plan.boundaries, setup_.tiling.grid(), step.padded, [&](const Reflection& image) {
        setup_.forms.images->enqueue_image(padded.window(image.source), padded.window(image.target),
                                           image.across ? Image::across : Image::down, queue);
      });

  DeviceLaunch work = setup_.forms.device->enqueue(step, body.cell_bytes, queue);
  read_device_result_ = std::move(work.read_result);
  padded.offset = work.result;
  queue.copy(padded.window(step.owned), body);
  for (const auto& patch : outgoing) queue.copy(padded.window(patch.where), patch.cells);
}

void TileTask::take_device_result() {
  if (!read_device_result_) return;
  const auto [region, last_change] = read_device_result_();
  result = {.active = !region.empty(), .last_change = last_change};
  affected = {region.placed_in(step.padded).grown(setup_.plan.halo.opposite())};
}

void TileTask::skip() {
  result = {.active = true, .last_change = step.steps};
  affected = {bounds.grown(setup_.plan.halo.opposite())};
}

std::vector<Index> TileTask::affected_tiles() const {
  std::vector<Index> tiles;
  for (const Rect cells : affected) {
    setup_.tiling.for_each_image(cells, [&](Index tile, Rect /*copy*/) {
      if (!setup_.is_left_out(tile) && std::ranges::find(tiles, tile) == tiles.end()) tiles.push_back(tile);
    });
  }
  return tiles;
}

void TileTask::fill_edges(RawView body, std::span<const Patch> outgoing) const {
  for (const Patch& edge : outgoing) copy_cells(body.window(edge.where.relative_to(step.owned)), edge.cells);
}

void TileTask::note_affected(std::span<const Patch> outgoing) {
  for (std::size_t i = 0; i < outgoing.size(); ++i) {
    if (setup_.forms.overflow != nullptr) {
      note_overflow(outgoing[i].cells, edges_written[i], bounds, affected);
    } else if (result.active) {
      affected.push_back(setup_.kernel.active_region(outgoing[i].cells)
                             .placed_in(edges_written[i])
                             .grown(setup_.plan.halo.opposite()));
    }
  }
}

}  // namespace scree::engine
