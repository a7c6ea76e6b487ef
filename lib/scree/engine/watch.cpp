#include "scree/engine/watch.hpp"

#include <cmath>

#include "scree/engine/spread.hpp"

namespace scree::engine {
namespace {

using Array = io::CheckpointReader::Array;

void load_window(const runtime::Ranks& ranks, io::CheckpointReader& reader, const Array& array, RawView grid,
                 Rect window) {
  if (array.extent != grid.extent() || array.cell_bytes != grid.cell_bytes())
    reader.refuse("its arrays don't fit its problem");
  ranks.together([&] { reader.read(array, window, grid.window(window)); });
}

}  // namespace

Kept Watch::keep_words(const std::string& name,
                       const std::function<RawView(std::optional<Index>)>& row) const {
  if (keeper == nullptr) return {};
  const runtime::Ranks& ranks = keeper->ranks();
  return keeper->keep(
      name, [row, &ranks](const auto& write) { ranks.on_first([&] { write(rows_of(row({}))); }); },
      [&](io::CheckpointReader& reader, const Array& array) {
        const RawView words = row(array.extent.width);
        load_window(ranks, reader, array, words, words.bounds());
      });
}

Kept Watch::keep(const std::string& name, RawGrid& grid) const {
  if (keeper == nullptr) return {};
  const runtime::Ranks& ranks = keeper->ranks();
  return keeper->keep(
      name,
      [&grid, &ranks](const auto& write) {
        if (grid.view().bounds().empty()) return ranks.on_first([&] { write(rows_of(grid.view())); });
        stream_to_first(ranks, grid.view(), write);
      },
      [&](io::CheckpointReader& reader, const Array& array) {
        grid = {};
        ranks.require_memory(static_cast<double>(array.extent.cells() * array.cell_bytes), "The checkpoint");
        grid = RawGrid(array.extent, array.cell_bytes);
        load_window(ranks, reader, array, grid.view(), ranks.own_rows(array.extent));
      });
}

Kept Watch::keep(const std::string& name, RawView grid, Bands bands) const {
  if (keeper == nullptr) return {};
  const runtime::Ranks& ranks = keeper->ranks();
  return keeper->keep(
      name, [=, &ranks](const auto& write) { stream_to_first(ranks, grid, write, bands); },
      [&](io::CheckpointReader& reader, const Array& array) {
        load_window(ranks, reader, array, grid, bands.of(ranks.rank()));
      });
}

Index Watch::next_stop(Index step, Index limit) const {
  if (keeper != nullptr) keeper->note_progress();
  for (const Spectator* spectator : spectators) limit = std::min(limit, spectator->next_stop(step));
  return limit;
}

PauseTest Watch::pause_test() const {
  if (keeper == nullptr && spectators.empty()) return {};
  return [*this] {
    return (keeper != nullptr && keeper->is_due()) ||
           std::any_of(spectators.begin(), spectators.end(),
                       [](const Spectator* one) { return one->wants_pause(); });
  };
}

void Watch::show(const Scene& scene) const {
  for (Spectator* spectator : spectators) spectator->show(scene);
}

void Watch::pause(const Scene& scene) const {
  show(scene);
  if (keeper != nullptr) keeper->save_if_older_than(HUGE_VAL);
}

void Watch::rest(bool always) const {
  constexpr double kLittleWork = 2;  // seconds
  if (keeper != nullptr) keeper->save_if_older_than(always ? 0 : kLittleWork);
}

}  // namespace scree::engine
