#include "codelets/sandpile/bit_layout.hpp"

namespace scree::sandpile {
namespace {

BitLayout in_strips(const BitPlanes& planes, Index lanes, Index strips, Index ghost_chunks) {
  const auto [width, height] = planes.extent;
  const Index chunk = 2 * lanes;
  BitLayout layout{
      .lanes = lanes,
      .vectors_in_row = (planes.order == Order::synchronous ? 6 : 5) + (planes.with_sinks ? 2 : 0),
      .strips = strips,
      .rows = strips == 1 ? height : round_up(divide_up(height, strips), 2),
      .strip_chunks = divide_up(width + 2, chunk),
      .ghost_chunks = ghost_chunks};
  layout.last_rows = height - (strips - 1) * layout.rows;
  const Index chunks = (strips - 1) * layout.strip_chunks + divide_up(width, chunk);
  if (chunks > kChunksInPanel)
    layout.panels = divide_up(chunks - 2 * layout.ghost_chunks, layout.panel_step());
  layout.steps_in_round = layout.panels > 1 ? ghost_chunks * chunk : strips > 1 ? 2 * kDeepestPipeline : 64;
  layout.ghost_rows = strips > 1 ? layout.steps_in_round : 0;
  return layout;
}

// Of a step, in rows through the pipeline. Copying a row's ghost chunks costs as much as five steps.
double cost_of(const BitLayout& layout) {
  const Index rows = layout.rows + kDeepestPipeline + 3 * layout.ghost_rows / 2;
  return static_cast<double>(layout.panels * rows) *
         (1 + (layout.panels > 1 ? 5.0 / static_cast<double>(layout.steps_in_round) : 0));
}

}  // namespace

BitLayout BitLayout::of(const BitPlanes& planes, Index lanes) {
  BitLayout best = in_strips(planes, lanes, 1, 1);
  const Index most_bytes = bit_planes_bytes(planes.extent);
  for (Index strips = 1;
       strips <= std::clamp<Index>(planes.extent.height / kDeepestPipeline, 1, kChunksInPanel); ++strips) {
    for (Index ghost_chunks = 1; ghost_chunks <= 4; ghost_chunks *= 2) {
      const BitLayout tried = in_strips(planes, lanes, strips, ghost_chunks);
      if (tried.last_rows >= tried.ghost_rows && tried.bytes() <= most_bytes &&
          cost_of(tried) < cost_of(best))
        best = tried;
      if (tried.panels == 1) break;
    }
  }
  return best;
}

}  // namespace scree::sandpile
