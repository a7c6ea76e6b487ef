#include "apps/wave/request.hpp"

#include <fmt/format.h>

#include "apps/common/digest.hpp"
#include "apps/common/numbers.hpp"
#include "scree/geometry/error.hpp"
#include "scree/wave/spectrum.hpp"
#include "scree/wave/starts.hpp"

namespace scree::apps {
namespace {

constexpr Index kDefaultSize = 256;
constexpr Index kDefaultSteps = 1000;

constexpr const char* kExamples =
    "  wave2d -s 1024 -i 2000 --output wave.png\n"
    "  wave2d -s 128 --round --strike 64,40 --metres 0.36 --wave-speed 70 --duration 1.5 --decay 1 --wav "
    "drum.wav\n"
    "  wave2d -s 64 -i 100000 --probe 20,13 --spectrum notes.csv --probe-output probe.csv\n"
    "  wave2d --mask shape.png --strike 50,50 -i 600 --every 20 --output frame.png\n";

// The flags that mean something only together.
struct Given {
  std::optional<std::string> size, variant;
  std::optional<Index> steps, sample_rate;
  std::optional<double> c, damping, strike_width, metres, wave_speed, duration, decay;
};

wave::Place parse_place(const std::string& text, std::string_view flag) {
  const auto comma = text.find(',');
  try {
    if (comma != std::string::npos) {
      const auto column = std::min(text.size(), text.find_first_not_of(' ', comma + 1));
      return {parse_count(text.substr(0, comma), flag), parse_count(text.substr(column), flag)};
    }
  } catch (const InputError&) {  // ignored, since the error below is more helpful
  }
  throw InputError(
      fmt::format("{} takes a row and a column on the sheet, from 0, such as 12,30; not '{}'.", flag, text));
}

void declare(CommandLine& line, WaveRequest& request, Given& given) {
  line.add({"-s,--size", "N|WxH", "Points from 0 to N each way (default 256, or a file's)"}, given.size);
  line.add({"--round", "", "Clamp all outside the largest disc"}, request.round);
  request.mask.declare(line, "Clamp where a picture is dark or an array is zero");
  line.add({"--strike", "I,J", "Start from a bump at row I, column J; may be repeated"},
           [&](const std::string& text) { request.strikes.push_back(parse_place(text, "--strike")); });
  line.add({"--strike-width", "POINTS", "Its diameter (default: an eighth of the sheet)"},
           given.strike_width);
  Input::declare(line, "input", "Start from the heights in a .npy, a text matrix, a list or a grey picture",
                 request.input);
  line.add({"-i,--iterations,--steps", "STEPS", "Steps to take (default 1000)"}, given.steps, 0);
  line.add({"-c", "C", "Squared wave speed in points a step, up to 0.5 (default 0.1)"}, given.c);
  line.add({"--damping", "G", "Amplitudes fall by e^-G a step"}, given.damping);
  line.add({"--metres,--meters", "WIDTH", "The sheet's width; with --wave-speed, in place of -c"},
           given.metres);
  line.add({"--wave-speed", "M/S", "In metres a second"}, given.wave_speed);
  line.add({"--duration", "SECONDS", "In place of -i"}, given.duration);
  line.add({"--decay", "SECONDS", "Time to fade by 60 dB, in place of --damping"}, given.decay);
  line.add({"--sample-rate", "HZ", "Samples a second (default 44100); without --metres, a step is a sample"},
           given.sample_rate, 1);
  line.add({"--probe", "I,J", "Record the height at row I, column J at every step; may be repeated"},
           [&](const std::string& text) { request.options.probes.push_back(parse_place(text, "--probe")); });
  line.add({"--probe-output", "FILE", "Write the probes as .csv, a row a step"}, request.probe_output);
  line.add({"--wav", "FILE", "Write the probes as sound, a channel each"}, request.wav);
  line.add({"--spectrum", "FILE", "Write the probes' peaks and their modes as CSV"}, request.spectrum);
  line.add({"--every", "K", "Also write each --output every K steps, as NAME-STEP.png or .npy"},
           request.options.snapshot_interval, 1);
  line.add({"--scale", "HEIGHT", "The height of the deepest colour (default: the largest)"},
           request.colour_scale);
  line.add({"-v,--variant", "NAME",
            "starpu (the default), omp for an OpenMP loop, or seq for the plain reference"},
           given.variant);
  request.shared.declare(line, {".npy", ".png"});
}

void refuse_clashes(const WaveRequest& request, const Given& given) {
  refuse_if(given.metres.has_value() != given.wave_speed.has_value(),
            "--metres and --wave-speed go together.");
  refuse_if(given.c && given.metres, "-c and --wave-speed both give the speed; use one.");
  refuse_if(given.steps && given.duration, "-i and --duration both give the length; use one.");
  refuse_if(given.damping && given.decay, "--damping and --decay both give the damping; use one.");
  refuse_if(request.round && request.mask, "--round and --mask both give the shape; use one.");
  refuse_if(given.strike_width && request.strikes.empty(), "--strike-width needs a --strike.");
  refuse_if(request.options.snapshot_interval && request.shared.outputs.empty(),
            "--every needs an --output.");
  for (const auto& [flag, value] : {std::pair{"--metres", given.metres},
                                    {"--wave-speed", given.wave_speed},
                                    {"--duration", given.duration},
                                    {"--decay", given.decay},
                                    {"--strike-width", given.strike_width},
                                    {"--scale", request.colour_scale}}) {
    if (value && *value <= 0) throw InputError(fmt::format("{} must be above 0, not {}.", flag, *value));
  }
  if (given.variant && given.variant != "starpu" && given.variant != "seq" && given.variant != "omp") {
    throw InputError(fmt::format("There is no variant '{}'; choose starpu, seq or omp.", *given.variant));
  }
}

Extent size_of(const WaveRequest& request, const Given& given) {
  if (given.size) return parse_extent(*given.size, "-s", 2);
  if (request.input) return wave::intervals_in(request.input->path(), request.input->options());
  Extent intervals{kDefaultSize, kDefaultSize};
  if (const auto& mask = request.mask.file)
    mask->reading([&] { intervals = wave::intervals_in(mask->path(), mask->options()); });
  return intervals;
}

void settle_time(WaveRequest& request, const Given& given) {
  wave::Medium& medium = request.options.medium;
  wave::Tempo& tempo = request.tempo;
  tempo.samples_per_second = given.sample_rate.value_or(tempo.samples_per_second);
  medium.c = given.c.value_or(medium.c);
  if (given.metres) {
    const auto step = wave::stable_step(*given.metres, *given.wave_speed, request.intervals.width,
                                        tempo.samples_per_second);
    medium.c = step.c;
    tempo.steps_per_sample = step.steps_per_sample;
  }
  medium.damping = given.decay ? wave::damping_for_decay(*given.decay * tempo.steps_per_second())
                               : given.damping.value_or(0);
  if (given.decay && medium.damping > 1)
    throw InputError("--decay is too short: it must last at least 7 steps.");
  wave::check(medium);

  request.options.steps = given.steps.value_or(kDefaultSteps);
  if (given.duration) {
    const double steps = std::round(*given.duration * tempo.steps_per_second());
    if (steps > 0x1p62) throw InputError(fmt::format("--duration {} is too long.", *given.duration));
    request.options.steps = std::max<Index>(1, static_cast<Index>(steps));
  }
}

void check_probe_files(const WaveRequest& request) {
  if (request.probe_output) check_output(*request.probe_output, {".csv"});
  if (request.wav) {
    check_output(*request.wav, {".wav"});
    wave::check_sound_fits(std::max<Index>(1, std::ssize(request.options.probes)), request.options.steps,
                           request.tempo);
  }
  if (request.spectrum) {
    check_output(*request.spectrum, {".csv"});
    if (request.options.steps < wave::kFewestStepsForSpectrum) {
      throw InputError(fmt::format("--spectrum needs at least {} steps.", wave::kFewestStepsForSpectrum));
    }
  }
}

void add_files(WaveRequest& request) {
  FileRoles& files = request.shared.files;
  if (request.input) files.add("--input", Role::start, request.input->name());
  if (request.mask) files.add("--mask", Role::shape, request.mask.file->name());
  for (const auto& [flag, path] : {std::pair{"--spectrum", request.spectrum},
                                   {"--probe-output", request.probe_output},
                                   {"--wav", request.wav}}) {
    if (path) files.add(flag, Role::result, *path);
  }
  if (!request.options.snapshot_interval) return;
  for (const auto& path : request.shared.outputs) {
    const std::string step = digits_pattern(std::to_string(request.options.steps).size());
    files.add_series("--every", Role::result, snapshot_path(request, path, 0),
                     as_pattern(path.stem().string() + '-') + step + as_pattern(path.extension()));
  }
}

}  // namespace

std::filesystem::path snapshot_path(const WaveRequest& request, std::filesystem::path output, Index step) {
  const std::size_t digits = std::to_string(request.options.steps).size();
  return output.replace_filename(
      fmt::format("{}-{:0{}}{}", output.stem().string(), step, digits, output.extension().string()));
}

std::string problem_of(const WaveRequest& request) {
  const wave::Options& options = request.options;
  std::string text = fmt::format("{} -s {}x{} -c {} --damping {}", kWaveProgram, request.intervals.width,
                                 request.intervals.height, options.medium.c, options.medium.damping);
  if (request.round) text += " --round";
  if (request.mask) text += ' ' + request.mask.text(true);
  if (request.input) text += " --input " + digest_of_file(request.input->path());
  if (request.input && request.input->options().format == "digits") text += " --input-format digits";
  for (const auto [row, column] : request.strikes) text += fmt::format(" --strike {},{}", row, column);
  if (!request.strikes.empty()) text += fmt::format(" --strike-width {}", request.strike_width);
  // The plain loop rounds differently, so its checkpoints are of another problem.
  if (options.solver == wave::Solver::plain) text += " -v seq";
  if (!request.records()) return text;
  for (const auto [row, column] : options.probes) text += fmt::format(" --probe {},{}", row, column);
  return text + " --probe-output";
}

std::optional<WaveRequest> parse_wave_request(const std::vector<std::string>& arguments) {
  CommandLine line(kWaveProgram, "Strikes a drumhead, and shows how it moves and sounds.", kExamples);
  WaveRequest request;
  Given given;
  declare(line, request, given);
  if (!line.parse(arguments)) return std::nullopt;

  refuse_clashes(request, given);
  request.intervals = size_of(request, given);
  request.strike_width = given.strike_width.value_or(
      static_cast<double>(std::min(request.intervals.width, request.intervals.height)) / 8);
  settle_time(request, given);
  check_probe_files(request);
  add_files(request);
  request.shared.divide_into_tiles([&] {
    return Extent{request.intervals.width + 1, request.intervals.height + 1};
  });
  request.variant = given.variant.value_or("starpu");
  if (request.variant != "starpu") {
    request.options.solver = request.variant == "seq" ? wave::Solver::plain : wave::Solver::openmp;
    request.options.threads = request.shared.session.workers;
    keep_to_cpu(request.shared);
  }
  request.options.settings = {request.shared.tile_width(), request.shared.tile_height(),
                              request.shared.depth};
  return request;
}

}  // namespace scree::apps
