#include "scree/runtime/slices.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "scree/runtime/simulator.hpp"
#include "scree/runtime/tasks.hpp"

namespace scree::runtime {
namespace {

Index rows_in_slice(const Session& session, Extent extent) {
  // Fewer than this are done before a sleeping worker has woken.
  constexpr Index kFewestCells = Index{1} << 16;
  constexpr Index kSlicesPerWorker = 4;
  // Once they are awake, each can have one that is smaller. One thread submits them all, so more than one
  // each must be larger.
  const Index slices = extent.cells() / kFewestCells;
  const Index for_each = std::min(slices >= 2 ? 4 * slices : 1, session.workers());
  return divide_up(extent.height, std::clamp<Index>(slices / (session.workers() > 4 ? 4 : 1), for_each,
                                                    kSlicesPerWorker * session.workers()));
}

// What a cell takes, from the first rows. They are enough to leave the caches.
double sampled_seconds(const std::string& name, Rect all, const std::function<void(Rect)>& body) {
  constexpr Index kSamples = 5;
  constexpr Index kCells = Index{4} << 20;
  const Index rows = std::min(divide_up(kCells, all.width()), divide_up(all.height(), kSamples));
  // One figure serves all large grids, so that its error is the same on every machine that is compared.
  return measured(name + (4 * rows * all.width() >= kCells ? " on a large grid" : " on a small grid"), [&] {
    warm_free_memory();
    std::vector<double> times;
    for (Index top = all.top; top < all.bottom && std::ssize(times) < kSamples; top += rows) {
      const Rect slice = Rect{all.left, top, all.right, top + rows}.clipped(all);
      times.push_back(processor_seconds([&] { body(slice); }) / static_cast<double>(slice.extent().cells()));
    }
    std::sort(times.begin(), times.end());
    return std::vector{times[times.size() / 2]};
  })[0];
}

void run_slices(Session& session, const std::string& name, Rect all, Index rows,
                const std::function<void(Rect)>& body) {
  if (all.empty()) return;
  if (rows >= all.height()) return body(all);
  const double skipped = session.skips_kernels() ? sampled_seconds(name, all, body) : 0;
  Codelet& codelet = session.codelet(name, {.drivers = session.cpu_workers() == 0 && session.workers() > 1});
  TaskGroup group(session);
  for (Index top = all.top; top < all.bottom; top += rows) {
    const Rect slice{all.left, top, all.right, std::min(top + rows, all.bottom)};
    Task task{.accesses = {},
              .footprint = {static_cast<Index>(std::bit_width<std::uint64_t>(rows * all.width()))},
              .body = [&body, slice](auto /*views*/, Index /*worker*/) { body(slice); },
              .then = {},
              .tile = slice,
              .grid = {all.right, all.bottom},
              .work = static_cast<double>(slice.extent().cells())};
    if (session.skips_kernels()) {
      task.body = [](auto /*views*/, Index /*worker*/) {};
      task.simulated.skipped_seconds = skipped * task.work;
    }
    group.submit(codelet, std::move(task));
  }
  group.wait();
}

}  // namespace

void for_each_slice(Session& session, const std::string& name, Rect all,
                    const std::function<void(Rect)>& body) {
  run_slices(session, name, all, rows_in_slice(session, all.extent()), body);
}

// Each slice runs a wavefront that narrows from stage to stage, and the gaps are then closed from its top.
void run_stages(Session& session, const std::string& name, Rect all, std::span<const Stage> stages) {
  const Index count = std::ssize(stages);
  const Index rows = std::max(rows_in_slice(session, all.extent()), 4 * kStageReach * count);
  run_slices(session, name, all, rows, [&](Rect slice) {
    for (Index front = slice.top; front < slice.bottom + kStageReach * count; ++front) {
      for (Index stage = 0; stage < count; ++stage) {
        const Index lag = kStageReach * stage;
        const Index top = slice.top == all.top ? all.top : slice.top + lag;
        const Index bottom = slice.bottom == all.bottom ? slice.bottom : slice.bottom - lag;
        if (top <= front - lag && front - lag < bottom) stages[stage](front - lag);
      }
    }
  });
  run_slices(session, name + "_seams", all, rows, [&](Rect slice) {
    for (Index stage = 1; stage < count && slice.top > all.top; ++stage) {
      const Index lag = kStageReach * stage;
      for (Index row = slice.top - lag; row < std::min(slice.top + lag, all.bottom); ++row)
        stages[stage](row);
    }
  });
}

}  // namespace scree::runtime
