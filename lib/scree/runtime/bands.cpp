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

void run_bands(Session& session, const std::string& name, Rect all, Index rows,
               const std::function<void(Rect)>& body) {
  if (all.empty()) return;
  if (rows >= all.height()) return body(all);
  Codelet& codelet = session.codelet(name);
  TaskGroup group(session);
  for (Index top = all.top; top < all.bottom; top += rows) {
    const Rect band{all.left, top, all.right, std::min(top + rows, all.bottom)};
    group.submit(codelet,
                 {.accesses = {},
                  .footprint = {static_cast<Index>(std::bit_width<std::uint64_t>(rows * all.width()))},
                  .body = [&body, band](auto /*views*/, Index /*worker*/) { body(band); },
                  .then = {}});
  }
  group.wait();
}

}  // namespace

void for_each_band(Session& session, const std::string& name, Extent extent,
                   const std::function<void(Rect)>& body) {
  for_each_band_of(session, name, session.ranks().own_rows(extent), body);
}

void for_each_band_of(Session& session, const std::string& name, Rect rows,
                      const std::function<void(Rect)>& body) {
  run_bands(session, name, rows, rows_in_band(session, rows.extent()), body);
}

void for_each_row_in_stages(Session& session, const std::string& name, Extent extent,
                            std::span<const Stage> stages) {
  for_each_row_in_stages_of(session, name, Rect::of(extent), stages);
}

// Each band runs a wavefront that narrows from stage to stage, and the gaps are then closed from its top.
void for_each_row_in_stages_of(Session& session, const std::string& name, Rect all,
                               std::span<const Stage> stages) {
  const Index count = std::ssize(stages);
  const Index rows = std::max(rows_in_band(session, all.extent()), 4 * kStageReach * count);
  run_bands(session, name, all, rows, [&](Rect band) {
    for (Index front = band.top; front < band.bottom + kStageReach * count; ++front) {
      for (Index stage = 0; stage < count; ++stage) {
        const Index lag = kStageReach * stage;
        const Index top = band.top == all.top ? all.top : band.top + lag;
        const Index bottom = band.bottom == all.bottom ? band.bottom : band.bottom - lag;
        if (top <= front - lag && front - lag < bottom) stages[stage](front - lag);
      }
    }
  });
  run_bands(session, name + "_seams", all, rows, [&](Rect band) {
    for (Index stage = 1; stage < count && band.top > all.top; ++stage) {
      const Index lag = kStageReach * stage;
      for (Index row = band.top - lag; row < std::min(band.top + lag, all.bottom); ++row) stages[stage](row);
    }
  });
}

}  // namespace scree::runtime
