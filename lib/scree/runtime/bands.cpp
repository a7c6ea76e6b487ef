#include "scree/runtime/bands.hpp"

#include <bit>

#include "scree/runtime/tasks.hpp"

namespace scree::runtime {
namespace {

Index rows_in_band(const Session& session, Extent extent) {
  // Fewer than this are done before a sleeping worker has woken.
  constexpr Index kFewestCells = Index{1} << 16;
  constexpr Index kBandsPerWorker = 4;
  return divide_up(extent.height,
                   std::clamp<Index>(extent.cells() / kFewestCells, 1, kBandsPerWorker * session.workers()));
}

void run_bands(Session& session, const std::string& name, Extent extent, Index rows,
               const std::function<void(Rect)>& body) {
  if (rows >= extent.height) return body(Rect::of(extent));
  Codelet& codelet = session.codelet(name);
  TaskGroup group(session);
  for (Index top = 0; top < extent.height; top += rows) {
    const Rect band{0, top, extent.width, std::min(top + rows, extent.height)};
    group.submit(codelet,
                 {.accesses = {},
                  .footprint = {static_cast<Index>(std::bit_width<std::uint64_t>(rows * extent.width))},
                  .body = [&body, band](auto /*views*/, Index /*worker*/) { body(band); },
                  .then = {}});
  }
  group.wait();
}

}  // namespace

void for_each_band(Session& session, const std::string& name, Extent extent,
                   const std::function<void(Rect)>& body) {
  run_bands(session, name, extent, rows_in_band(session, extent), body);
}

// Each band runs a wavefront that narrows from stage to stage, and the gaps are then closed from its top.
void for_each_row_in_stages(Session& session, const std::string& name, Extent extent,
                            std::span<const Stage> stages) {
  const Index count = std::ssize(stages);
  const Index rows = std::max(rows_in_band(session, extent), 4 * kStageReach * count);
  run_bands(session, name, extent, rows, [&](Rect band) {
    for (Index front = band.top; front < band.bottom + kStageReach * count; ++front) {
      for (Index stage = 0; stage < count; ++stage) {
        const Index lag = kStageReach * stage;
        const Index top = band.top == 0 ? 0 : band.top + lag;
        const Index bottom = band.bottom == extent.height ? band.bottom : band.bottom - lag;
        if (top <= front - lag && front - lag < bottom) stages[stage](front - lag);
      }
    }
  });
  run_bands(session, name + "_seams", extent, rows, [&](Rect band) {
    for (Index stage = 1; stage < count && band.top > 0; ++stage) {
      const Index lag = kStageReach * stage;
      for (Index row = band.top - lag; row < std::min(band.top + lag, extent.height); ++row)
        stages[stage](row);
    }
  });
}

}  // namespace scree::runtime
