// A recording as a sound file.
#pragma once

#include <filesystem>

#include "scree/wave/recording.hpp"

namespace scree::wave {

// How steps map to time.
struct Tempo {
  Index samples_per_second = 44100;
  Index steps_per_sample = 1;

  double steps_per_second() const {
    return static_cast<double>(samples_per_second) * static_cast<double>(steps_per_sample);
  }
};

// Throws InputError if a WAV file can't hold that much.
void check_sound_fits(Index probes, Index steps, const Tempo& tempo);

// A row for each sample, with all above the sample rate's range filtered out.
Recording resampled(const Recording& recording, Index steps_per_sample);

// A channel for each probe, with all above the sample rate's range filtered out, scaled to peak at -1 dB.
void write_sound(const std::filesystem::path& path, const Recording& recording, const Tempo& tempo);

}  // namespace scree::wave
