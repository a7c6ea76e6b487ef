// What wave2d's flags ask for.
#pragma once

#include <numbers>

#include "apps/common/input.hpp"
#include "apps/common/shared_flags.hpp"
#include "scree/wave/physical.hpp"
#include "scree/wave/solve.hpp"

namespace scree::apps {

inline constexpr const char* kWaveProgram = "wave2d";

struct WaveRequest {
  SharedFlags shared;
  Extent intervals;
  wave::Edges edges = wave::Edges::supported;
  std::optional<wave::Plate> plate;  // if it is given in metres
  bool round = false;
  MaskFlags mask;
  std::optional<Input> input;
  std::vector<wave::Place> strikes;
  double strike_width = 0;
  wave::Options options;  // with no callbacks yet
  wave::Tempo tempo;
  std::optional<double> colour_scale;
  std::optional<std::string> probe_output;
  std::optional<std::string> wav;
  std::optional<std::string> spectrum;
  std::optional<double> chladni_hertz;
  std::string variant;

  bool records() const { return probe_output || wav || spectrum; }
  double hertz_per_radian() const { return tempo.steps_per_second() / (2 * std::numbers::pi); }
};

// Where --every writes that --output at this step.
std::filesystem::path snapshot_path(const WaveRequest& request, std::filesystem::path output, Index step);

// All that decides what a checkpoint holds.
std::string problem_of(const WaveRequest& request);

// Returns nothing if it has printed the help or the version. Throws InputError.
std::optional<WaveRequest> parse_wave_request(const std::vector<std::string>& arguments);

}  // namespace scree::apps
