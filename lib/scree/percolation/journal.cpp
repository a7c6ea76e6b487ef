#include "scree/percolation/journal.hpp"

#include <cmath>

#include "scree/percolation/picture.hpp"

namespace scree::percolation {
namespace {

// A value and an error each for the density, the survival and the spread; NaN for what is absent.
constexpr std::size_t kEntryLength = 6;

void append(std::vector<double>& entries, const std::optional<Estimate>& estimate) {
  entries.push_back(estimate ? estimate->value : NAN);
  entries.push_back(estimate ? estimate->error.value_or(NAN) : NAN);
}

Estimate estimate_at(const double* entry) {
  return {entry[0], std::isnan(entry[1]) ? std::nullopt : std::optional(entry[1])};
}

Observation observation_at(const double* entry, Index row) {
  return {row, estimate_at(entry), estimate_at(entry + 2),
          std::isnan(entry[4]) ? std::nullopt : std::optional(estimate_at(entry + 4))};
}

}  // namespace

Journal::Journal(engine::Watch watch)
    : watch_(std::move(watch)), kept_(watch_.keep("observations", entries_)) {}

History Journal::follow(runtime::Session& session, Lattice& lattice, const Model& model,
                        std::span<const Index> rows, const Settings& settings, const Progress& progress) {
  History history;
  for (; !rows.empty() && replayed_ + kEntryLength <= entries_.size(); rows = rows.subspan(1)) {
    history.observations.push_back(observation_at(&entries_[replayed_], rows.front()));
    replayed_ += kEntryLength;
  }
  if (rows.empty()) return history;

  const engine::Kept words = watch_.keep("words", lattice.words(), lattice.bands());
  const engine::Kept depth = watch_.keep("row", lattice.row);
  latest_rows_.clear();
  for (const Index row : rows) {
    while (lattice.row < row) {
      watch_.pause(scene(lattice, false));
      history.updates += advance_to(session, lattice, model, watch_.next_stop(lattice.row, row), settings,
                                    progress, watch_.pause_test());
    }
    const Observation& seen = history.observations.emplace_back(observe(lattice));
    if (progress) progress(row);
    if (watch_.keeper == nullptr) continue;
    for (const auto& estimate : {std::optional(seen.density), std::optional(seen.survival), seen.spread})
      append(entries_, estimate);
    replayed_ = entries_.size();
  }
  watch_.show(scene(lattice, true));
  return history;
}

// Time runs down the picture, which scrolls once it is full.
engine::Scene Journal::scene(const Lattice& lattice, bool is_last) {
  const Extent extent{std::min<Index>(lattice.ring().width(), 1024), 512};
  if (!watch_.spectators.empty()) {
    paint_first_replica(lattice, latest_rows_.emplace_back(extent.width));
    if (std::ssize(latest_rows_) > extent.height) latest_rows_.pop_front();
  }
  const io::Picture picture{extent, [this](Index row, std::span<io::Pixel> pixels) {
                              std::fill(pixels.begin(), pixels.end(), io::Pixel{255, 255, 255, 255});
                              if (row < std::ssize(latest_rows_))
                                std::copy(latest_rows_[row].begin(), latest_rows_[row].end(), pixels.begin());
                            }};
  return {
      lattice.row, is_last,
      1,           lattice.words().extent(),
      0,           [picture, &lattice](const auto& use) { lattice.ranks().on_first([&] { use(picture); }); }};
}

}  // namespace scree::percolation
