// The notes in a recording.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "scree/wave/modes.hpp"
#include "scree/wave/recording.hpp"

namespace scree::wave {

struct Peak {
  double frequency = 0;  // radians a step
  double amplitude = 0;  // at the start; the root mean square over the probes
  std::optional<Mode> mode;
};

inline constexpr Index kFewestStepsForSpectrum = 16;

// Every peak within 70 dB of the strongest, lowest first. A plate's steps are far shorter than its notes
// need, so it is heard at one sample for this many.
std::vector<Peak> find_peaks(const Recording& recording, const Sheet& sheet, const Medium& medium,
                             Index steps_per_sample = 1);

void write_peaks(const std::filesystem::path& path, std::span<const Peak> peaks, double steps_per_second);

}  // namespace scree::wave
