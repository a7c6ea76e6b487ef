#include "apps/wave/files.hpp"

#include <fmt/ranges.h>

#include "scree/wave/picture.hpp"
#include "scree/wave/spectrum.hpp"

namespace scree::apps {

WaveFiles::WaveFiles(const WaveRequest& request, const wave::Sheet& sheet, wave::Options& options)
    : request_(request), sheet_(sheet), scale_(request.colour_scale) {
  if (options.snapshot_interval) options.snapshot = [this](Index step) { write_snapshots(step); };
  options.listener = [this](Index first_step, View<const double> samples) { listen(first_step, samples); };
  const bool keeps = options.watch.keeper != nullptr && request.records();
  sheet.ranks().on_first([&] {
    if (request.wav || request.spectrum || keeps) recording_.emplace(std::ssize(options.probes));
    if (!request.probe_output) return;
    table_.emplace(*request.probe_output);
    table_->write("step");
    for (const auto [row, column] : options.probes) table_->write(fmt::format(",y_{}_{}", row, column));
    table_->write("\n");
  });
  if (keeps) keep_samples(*options.watch.keeper);
}

// A resumed run hears the saved samples again, so that its files are whole.
void WaveFiles::keep_samples(engine::Keeper& keeper) {
  const auto hear = [this](io::CheckpointReader& reader, const io::CheckpointReader::Array& array) {
    constexpr Index kRowsAtOnce = 1024;
    if (array.extent.width != recording_->probes() || array.cell_bytes != sizeof(double))
      reader.refuse("it has other probes");
    const Grid<double> block({array.extent.width, kRowsAtOnce});
    for (Index top = 0; top < array.extent.height; top += kRowsAtOnce) {
      const Rect rows{0, top, array.extent.width, std::min(top + kRowsAtOnce, array.extent.height)};
      const View<double> samples = block.view().window(Rect::of(rows.extent()));
      reader.read(array, rows, samples);
      listen(top + 1, samples);
    }
  };
  const runtime::Ranks& ranks = sheet_.ranks();
  kept_ = keeper.keep(
      "samples", [this, &ranks](const auto& write) { ranks.on_first([&] { write(recording_->rows()); }); },
      [&](auto& reader, const auto& array) { ranks.on_first([&] { hear(reader, array); }); });
}

void WaveFiles::listen(Index first_step, View<const double> samples) {
  if (recording_) recording_->append(samples);
  for (Index row = 0; table_ && row < samples.height(); ++row) {
    table_->write(fmt::format("{},{}\n", first_step + row,
                              fmt::join(std::span(samples.row(row), samples.width()), ",")));
  }
}

// Frames share the start's scale, so that they can be compared.
void WaveFiles::write_snapshots(Index step) {
  if (!scale_) scale_ = wave::amplitude(sheet_);
  if (step == 0 && request_.shared.checkpoints.resume_from) return;
  for (const auto& path : request_.shared.outputs)
    wave::write_heights(snapshot_path(request_, path, step), sheet_, *scale_);
}

void WaveFiles::finish() {
  sheet_.ranks().on_first([this] { finish_probe_files(); });
  for (const auto& path : request_.shared.outputs) {
    wave::write_heights(path, sheet_,
                        request_.colour_scale ? *request_.colour_scale : wave::amplitude(sheet_));
  }
}

void WaveFiles::finish_probe_files() {
  if (table_) table_->commit();
  if (request_.wav) wave::write_sound(*request_.wav, *recording_, request_.tempo);
  if (request_.spectrum) {
    wave::write_peaks(*request_.spectrum, wave::find_peaks(*recording_, sheet_, request_.options.medium),
                      request_.tempo.steps_per_second());
  }
}

}  // namespace scree::apps
