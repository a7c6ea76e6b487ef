#include "apps/common/overlay.hpp"

#include <fmt/format.h>

#include <array>
#include <numeric>
#include <utility>

namespace scree::apps {
namespace {

constexpr Index kLoadBarRows = 10;
constexpr io::Pixel kBlack{0, 0, 0, 255};

io::Pixel colour_of_worker(Index worker) {
  static constexpr std::array<io::Pixel, 8> kColours{{{255, 170, 0, 255},
                                                      {0, 200, 255, 255},
                                                      {255, 90, 220, 255},
                                                      {150, 255, 90, 255},
                                                      {255, 255, 110, 255},
                                                      {150, 130, 255, 255},
                                                      {255, 110, 90, 255},
                                                      {220, 220, 220, 255}}};
  return kColours[worker % kColours.size()];
}

io::Pixel blend(io::Pixel under, io::Pixel over, int percent) {
  const auto mix = [percent](int a, int b) {
    return static_cast<std::uint8_t>((a * (100 - percent) + b * percent) / 100);
  };
  return {mix(under.red, over.red), mix(under.green, over.green), mix(under.blue, over.blue), 255};
}

void paint_load_bar(std::span<io::Pixel> pixels, Index worker, double load, bool is_gap) {
  std::fill(pixels.begin(), pixels.end(), is_gap ? kBlack : blend(kBlack, colour_of_worker(worker), 20));
  if (!is_gap)
    std::fill_n(pixels.begin(), static_cast<Index>(load * static_cast<double>(pixels.size())),
                colour_of_worker(worker));
}

}  // namespace

Overlay::Overlay(runtime::Session& session)
    : session_(session), busy_seconds_(session.workers()), since_(runtime::Session::now()) {
  session.add_listener(*this);
}

void Overlay::task_ran(const runtime::TaskRecord& task) noexcept {
  const std::lock_guard lock(mutex_);
  busy_seconds_.resize(std::max(std::ssize(busy_seconds_), task.worker.number + 1));
  busy_seconds_[task.worker.number] += task.end - task.start;
  if (task.round >= 0) latest_[{task.tile.top, task.tile.left}] = {task.tile, task.worker.number};
}

void Overlay::collect() {
  const runtime::Ranks& ranks = session_.ranks();
  const std::vector<Index> workers = ranks.gather(std::ssize(busy_seconds_));
  const Index first_worker = std::accumulate(workers.begin(), workers.begin() + ranks.rank(), Index{0});
  tile_runs_.clear();
  for (const auto& [corner, tile_run] : std::exchange(latest_, {}))
    tile_runs_.push_back({tile_run.tile, first_worker + tile_run.worker});
  tile_runs_ = ranks.concatenate(tile_runs_);
  loads_.clear();
  const double passed = std::max(1e-9, runtime::Session::now() - since_);
  for (double& seconds : busy_seconds_)
    loads_.push_back(std::clamp(std::exchange(seconds, 0) / passed, 0.0, 1.0));
  loads_ = ranks.concatenate(loads_);
}

io::Picture Overlay::painted_on(const io::Picture& picture, Extent cells, Index rim) const {
  const Rect field = Rect::of(picture.extent).grown(-rim);
  std::vector<TileRun> marks = tile_runs_;
  for (TileRun& mark : marks) {
    const auto [left, top, right, bottom] = mark.tile.clipped(Rect::of(cells));
    mark.tile =
        Rect{left * field.width() / cells.width, top * field.height() / cells.height,
             divide_up(right * field.width(), cells.width), divide_up(bottom * field.height(), cells.height)}
            .placed_in(field);
  }
  const Index height = picture.extent.height;
  return {{picture.extent.width, height + kLoadBarRows * std::ssize(loads_)},
          [picture, marks, height, loads = loads_](Index row, std::span<io::Pixel> pixels) {
            if (const Index worker = (row - height) / kLoadBarRows; row >= height)
              return paint_load_bar(pixels, worker, loads[worker], (row - height) % kLoadBarRows == 0);
            std::vector<io::Pixel> plain(pixels.size());
            picture.paint_row(row, plain);
            for (std::size_t i = 0; i < plain.size(); ++i)
              pixels[i] = marks.empty() ? plain[i] : blend(plain[i], kBlack, 70);
            for (const auto& [tile, worker] : marks) {
              for (Index column = tile.left; tile.contains(row, column); ++column) {
                const bool on_outline = !tile.grown(-1).contains(row, column);
                pixels[column] = blend(plain[column], colour_of_worker(worker), on_outline ? 100 : 40);
              }
            }
          }};
}

std::string Overlay::loads_text() const {
  std::string text;
  for (const double load : loads_) text += fmt::format("{}{:.0f}%", text.empty() ? "" : " ", 100 * load);
  return text;
}

}  // namespace scree::apps
