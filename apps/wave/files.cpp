#include "apps/wave/files.hpp"

#include <fmt/ranges.h>

#include "scree/geometry/error.hpp"
#include "scree/io/output_file.hpp"

namespace scree::apps {

namespace {

void write_probe_table(const std::filesystem::path& path, const wave::Result& result) {
  io::OutputFile table(path);
  table.write("step");
  for (const auto [row, column] : result.probes) table.write(fmt::format(",y_{}_{}", row, column));
  table.write("\n");
  Index step = 0;
  result.recording->for_each_block(0, result.recording->steps(), [&](View<const double> samples) {
    for (Index row = 0; row < samples.height(); ++row)
      table.write(
          fmt::format("{},{}\n", ++step, fmt::join(std::span(samples.row(row), samples.width()), ",")));
  });
  table.commit();
}

// A small, thick plate rings above what a sound file holds.
void check_can_be_heard(const WaveRequest& request, const wave::Sheet& sheet) {
  const wave::Medium& medium = request.options.medium;
  const double lowest = wave::eigenfrequency({.c = medium.c}, wave::least_eigenvalue(sheet, medium)) *
                        request.hertz_per_radian();
  if (2 * lowest > static_cast<double>(request.tempo.samples_per_second)) {
    throw InputError(
        fmt::format("This plate has no note below {:.0f} Hz, and {} samples a second hold none above half "
                    "that rate: raise --sample-rate.",
                    lowest, request.tempo.samples_per_second));
  }
}

}  // namespace

WaveFiles::WaveFiles(const WaveRequest& request, const wave::Sheet& sheet, wave::Options& options)
    : request_(request), sheet_(sheet), scale_(request.colour_scale) {
  if (request.plate && (request.wav || request.spectrum)) check_can_be_heard(request, sheet);
  if (options.snapshot_interval) options.snapshot = [this](Index step) { write_snapshots(step); };
}

// Frames share the start's scale, so that they can be compared.
void WaveFiles::write_snapshots(Index step) {
  if (!scale_) scale_ = wave::amplitude(sheet_);
  if (step == 0 && request_.shared.checkpoints.resume_from) return;
  for (const auto& path : request_.shared.outputs)
    wave::write_heights(snapshot_path(request_, path, step), sheet_, *scale_);
}

void WaveFiles::finish(const wave::Result& result) const {
  sheet_.ranks().on_first([&] { write_probe_files(result); });
  for (const auto& path : request_.shared.outputs) {
    wave::write_heights(path, sheet_,
                        request_.colour_scale ? *request_.colour_scale : wave::amplitude(sheet_));
  }
}

void WaveFiles::write_probe_files(const wave::Result& result) const {
  if (request_.probe_output) write_probe_table(*request_.probe_output, result);
  if (request_.wav) wave::write_sound(*request_.wav, *result.recording, request_.tempo);
  if (request_.spectrum) {
    wave::write_peaks(
        *request_.spectrum,
        wave::find_peaks(*result.recording, sheet_, request_.options.medium, request_.tempo.steps_per_sample),
        request_.tempo.steps_per_second());
  }
}

void write_figure(const WaveRequest& request, const wave::Figure& figure) {
  for (const auto& path : request.shared.outputs)
    io::extension_of(path) == ".png" ? io::write_png(path, wave::picture_of(figure))
                                     : wave::write_heights(path, figure.mode, 1);
}

}  // namespace scree::apps
