#include "apps/wave/files.hpp"

#include <fmt/format.h>

#include "scree/wave/picture.hpp"
#include "scree/wave/spectrum.hpp"

namespace scree::apps {

WaveFiles::WaveFiles(const WaveRequest& request, const wave::Sheet& sheet, wave::Options& options)
    : request_(request), sheet_(sheet), scale_(request.colour_scale) {
  // Off every line of symmetry, so that no low mode is silent there.
  if (options.probes.empty() && (request.probe_output || request.wav || request.spectrum)) {
    options.probes = {sheet.moving_point_near(0.37, 0.29)};
  }
  if (options.snapshot_interval) options.snapshot = [this](Index step) { write_snapshots(step); };
  if (!sheet.ranks().is_first()) return;
  if (request.probe_output) {
    table_.emplace(*request.probe_output);
    table_->write("step");
    for (const auto [row, column] : options.probes) table_->write(fmt::format(",y_{}_{}", row, column));
    table_->write("\n");
  }
  if (request.wav || request.spectrum) recording_.emplace(std::ssize(options.probes));
  options.listener = [this](Index first_step, View<const double> samples) { listen(first_step, samples); };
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
  const std::size_t digits = std::to_string(request_.options.steps).size();
  for (std::filesystem::path path : request_.shared.outputs) {
    path.replace_filename(
        fmt::format("{}-{:0{}}{}", path.stem().string(), step, digits, path.extension().string()));
    wave::write_heights(path, sheet_, *scale_);
  }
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
