#include "scree/wave/spectrum.hpp"

#include <fmt/format.h>
#include <kiss_fftr.h>

#include <bit>
#include <numbers>

#include "scree/io/output_file.hpp"
#include "scree/wave/sound.hpp"

namespace scree::wave {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;

// Blackman and Harris's four terms. Its side lobes, at -92 dB, stay below the weakest peak reported.
double window(Index at, Index length) {
  const double angle = kTurn * (static_cast<double>(at) + 0.5) / static_cast<double>(length);
  return 0.35875 - 0.48829 * std::cos(angle) + 0.14128 * std::cos(2 * angle) - 0.01168 * std::cos(3 * angle);
}
constexpr double kWindowMean = 0.35875;
constexpr double kWeakestPower = 1e-7;

// The recording with its damping undone, which makes the peaks sharp again. Rounding fades with the signal,
// so this holds until the samples underflow. A mode too slow to swing fades less, and would drown the rest.
class Signal {
 public:
  // A row of the recording stands for `stride` steps.
  Signal(const Recording& recording, Index stride, const Sheet& sheet, const Medium& medium)
      : recording_(recording) {
    // The drift that rounding leaves in a free plate does not fade.
    const double most_fading = sheet.edges() == Edges::free ? 12 : 300;
    const bool all_swing = eigenfrequency(medium, least_eigenvalue(sheet, medium)) > 0;
    gain_ = all_swing ? medium.damping * static_cast<double>(stride) : 0;
    steps_ = gain_ * static_cast<double>(recording.steps()) > most_fading
                 ? std::max<Index>(1, std::lround(most_fading / gain_))
                 : recording.steps();
  }

  Index steps() const { return steps_; }
  Index probes() const { return recording_.probes(); }

  // Calls `take(steps since first, value)`.
  template <class Take>
  void read(Index probe, Index first, Index count, const Take& take) const {
    Index at = 0;
    recording_.for_each_block(first, count, [&](View<const double> block) {
      for (Index row = 0; row < block.height(); ++row, ++at)
        take(at, block(row, probe) * std::exp(gain_ * static_cast<double>(first + at + 1)));
    });
  }

  double loudest() const {
    double most = 0;
    for (Index probe = 0; probe < probes(); ++probe) {
      read(probe, 0, steps_, [&](Index /*at*/, double value) { most = std::max(most, std::abs(value)); });
    }
    return most;
  }

 private:
  const Recording& recording_;
  double gain_;
  Index steps_;
};

// Welch's method: the squared amplitudes, in units of `scale`, over the probes and half-overlapping segments.
std::vector<double> mean_power(const Signal& signal, Index length, double scale) {
  const auto padded = static_cast<int>(2 * std::bit_ceil<std::uint64_t>(length));
  const std::unique_ptr<kiss_fftr_state, decltype(&std::free)> transform(
      kiss_fftr_alloc(padded, 0, nullptr, nullptr), std::free);
  if (!transform) throw std::bad_alloc();
  std::vector<float> windowed(padded);
  std::vector<kiss_fft_cpx> bins(padded / 2 + 1);
  std::vector<double> power(bins.size());

  const Index slack = signal.steps() - length;
  const Index segments = 1 + divide_up(2 * slack, length);
  const double weight = std::pow(2 / (kWindowMean * static_cast<double>(length)), 2) /
                        static_cast<double>(segments * signal.probes());
  for (Index segment = 0; segment < segments; ++segment) {
    const Index first = segment * (slack / std::max<Index>(1, segments - 1));
    for (Index probe = 0; probe < signal.probes(); ++probe) {
      signal.read(probe, first, length, [&](Index at, double value) {
        windowed[at] = static_cast<float>(value / scale * window(at, length));
      });
      kiss_fftr(transform.get(), windowed.data(), bins.data());
      for (std::size_t bin = 0; bin < bins.size(); ++bin)
        power[bin] += weight * (std::pow(bins[bin].r, 2) + std::pow(bins[bin].i, 2));
    }
  }
  return power;
}

// Long enough to part the low modes of this sheet, yet bounded however many steps there are.
Index segment_length(const Sheet& sheet, const Medium& medium, Index stride) {
  const Index side = std::max(sheet.intervals().width, sheet.intervals().height);
  if (!medium.is_plate) return std::clamp<Index>(256 * side, Index{1} << 17, Index{1} << 24);
  const double periods =
      128 * kTurn / eigenfrequency({.c = medium.c}, std::pow(kTurn / 2 / static_cast<double>(side), 4));
  return static_cast<Index>(std::clamp(periods / static_cast<double>(stride), 0x1p17, 0x1p22));
}

}  // namespace

std::vector<Peak> find_peaks(const Recording& recording, const Sheet& sheet, const Medium& medium,
                             Index steps_per_sample) {
  const bool is_sampled = medium.is_plate && steps_per_sample > 1 &&
                          recording.steps() / steps_per_sample >= kFewestStepsForSpectrum;
  const Index stride = is_sampled ? steps_per_sample : 1;
  const std::optional<Recording> samples =
      is_sampled ? std::optional(resampled(recording, stride)) : std::nullopt;
  const Signal signal(samples ? *samples : recording, stride, sheet, medium);
  const double scale = signal.loudest();
  if (scale == 0) return {};
  const Index length = std::min(signal.steps(), segment_length(sheet, medium, stride));
  const std::vector<double> power = mean_power(signal, length, scale);
  const double weakest = kWeakestPower * *std::max_element(power.begin(), power.end());
  const double bin_width = std::numbers::pi / static_cast<double>((std::ssize(power) - 1) * stride);
  const Modes modes(sheet.outline(), sheet.intervals(), medium, sheet.edges());

  std::vector<Peak> peaks;
  for (std::size_t bin = 1; bin + 1 < power.size(); ++bin) {
    if (power[bin] < weakest || power[bin] <= power[bin - 1] || power[bin] < power[bin + 1]) continue;
    // The window's main lobe is nearly a Gaussian, so its logarithm is nearly a parabola.
    const auto level = [&](std::size_t at) { return std::log(std::max(power[at], weakest * kWeakestPower)); };
    const double tilt = level(bin - 1) - level(bin + 1);
    const double offset = tilt / (2 * (level(bin - 1) - 2 * level(bin) + level(bin + 1)));
    const double frequency = (static_cast<double>(bin) + offset) * bin_width;
    peaks.push_back({frequency, scale * std::exp((level(bin) - tilt * offset / 4) / 2),
                     modes.identify(frequency, 2 * kTurn / static_cast<double>(length * stride))});
  }
  return peaks;
}

void write_peaks(const std::filesystem::path& path, std::span<const Peak> peaks, double steps_per_second) {
  const double to_hertz = steps_per_second / kTurn;
  io::OutputFile file(path);
  file.write("frequency_hz,radians_per_step,amplitude,m,n,theory_hz,theory_radians_per_step,other_modes\n");
  for (const auto& [frequency, amplitude, mode] : peaks) {
    file.write(fmt::format("{:.9g},{:.9g},{:.6g},", frequency * to_hertz, frequency, amplitude));
    file.write(mode ? fmt::format("{},{},{:.9g},{:.9g},{}\n", mode->m, mode->n, mode->frequency * to_hertz,
                                  mode->frequency, mode->rivals)
                    : ",,,,\n");
  }
  file.commit();
}

}  // namespace scree::wave
