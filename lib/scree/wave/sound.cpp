#include "scree/wave/sound.hpp"

#include <fmt/format.h>
#include <soxr.h>

#include <cmath>
#include <stdexcept>
#include <vector>

#include "scree/io/wav.hpp"

namespace scree::wave {
namespace {

void throw_if(soxr_error_t error) {
  if (error != nullptr) throw std::runtime_error(fmt::format("Can't resample the sound: {}.", error));
}

// Calls `take` with interleaved samples.
void resample(const Recording& recording, Index steps_per_sample,
              const std::function<void(std::span<double>)>& take) {
  constexpr std::size_t kFrames = 4096;
  const auto channels = static_cast<std::size_t>(recording.probes());
  const soxr_io_spec_t doubles = soxr_io_spec(SOXR_FLOAT64_I, SOXR_FLOAT64_I);
  const soxr_quality_spec_t quality = soxr_quality_spec(SOXR_VHQ, SOXR_DOUBLE_PRECISION);
  soxr_error_t error = nullptr;
  const std::unique_ptr<soxr, decltype(&soxr_delete)> resampler(
      soxr_create(static_cast<double>(steps_per_sample), 1, channels, &error, &doubles, &quality, nullptr),
      soxr_delete);
  throw_if(error);

  std::vector<double> out(kFrames * channels);
  // With no input, it gives what it has held back.
  const auto feed = [&](const double* in, std::size_t frames) {
    for (std::size_t made = 1; frames > 0 || (in == nullptr && made > 0);) {
      std::size_t used = 0;
      throw_if(soxr_process(resampler.get(), in, frames, &used, out.data(), kFrames, &made));
      take({out.data(), made * channels});
      in += used * channels;
      frames -= used;
    }
  };
  recording.for_each_block(0, recording.steps(),
                           [&](View<const double> block) { feed(block.row(0), block.height()); });
  feed(nullptr, 0);
}

}  // namespace

void check_sound_fits(Index probes, Index steps, const Tempo& tempo) {
  io::WavWriter::check_fits(probes, steps / tempo.steps_per_sample + 1, tempo.samples_per_second);
}

Recording resampled(const Recording& recording, Index steps_per_sample) {
  Recording result(recording.probes());
  resample(recording, steps_per_sample, [&](std::span<double> samples) {
    result.append({samples.data(), {recording.probes(), std::ssize(samples) / recording.probes()}});
  });
  return result;
}

void write_sound(const std::filesystem::path& path, const Recording& recording, const Tempo& tempo) {
  constexpr double kPeak = 0.89;
  double loudest = 0;
  resample(recording, tempo.steps_per_sample, [&](std::span<double> samples) {
    for (const double sample : samples) loudest = std::max(loudest, std::abs(sample));
  });
  io::WavWriter file(path, recording.probes(), tempo.samples_per_second);
  resample(recording, tempo.steps_per_sample, [&](std::span<double> samples) {
    for (double& sample : samples) sample = loudest > 0 ? sample / loudest * kPeak : 0;
    file.write(samples);
  });
  file.commit();
}

}  // namespace scree::wave
