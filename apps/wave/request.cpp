#include "apps/wave/request.hpp"

#include <fmt/format.h>

#include "apps/common/digest.hpp"
#include "apps/common/numbers.hpp"
#include "apps/wave/medium_flags.hpp"
#include "scree/geometry/error.hpp"
#include "scree/wave/chladni.hpp"
#include "scree/wave/spectrum.hpp"
#include "scree/wave/starts.hpp"

namespace scree::apps {
namespace {

constexpr Index kDefaultSize = 256;
constexpr Index kDefaultSteps = 1000;
constexpr double kDefaultPlateSeconds = 3;
constexpr Index kDefaultPlateFigureSize = 192;

constexpr const char* kExamples =
    "  wave2d -s 1024 -i 2000 --output wave.png\n"
    "  wave2d -s 128 --round --strike 64,40 --metres 0.36 --wave-speed 70 --duration 1.5 --decay 1 --wav "
    "drum.wav\n"
    "  wave2d --plate --metres 0.3 --thickness 0.001 --material steel --duration 3 --decay 4 --wav gong.wav\n"
    "  wave2d --plate --metres 0.3 --chladni 172 --output sand.png\n"
    "  wave2d -s 64 -i 100000 --probe 20,13 --spectrum notes.csv --probe-output probe.csv\n"
    "  wave2d --mask shape.png --strike 50,50 -i 600 --every 20 --output frame.png\n";

// The flags that mean something only together.
struct Given {
  std::optional<std::string> size, variant;
  std::optional<Index> steps;
  std::optional<double> strike_width, duration;
  MediumFlags medium;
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
  line.add(
      {"-s,--size", "N|WxH", "Points from 0 to N each way (default 256, a file's, or what suits a plate)"},
      given.size);
  line.add({"--round", "", "Clamp all outside the largest disc"}, request.round);
  request.mask.declare(line, "Clamp where a picture is dark or an array is zero");
  line.add({"--strike", "I,J", "Start from a bump at row I, column J; may be repeated"},
           [&](const std::string& text) { request.strikes.push_back(parse_place(text, "--strike")); });
  line.add({"--strike-width", "POINTS", "Its diameter (default: an eighth of the sheet)"},
           given.strike_width);
  Input::declare(line, "input", "Start from the heights in a .npy, a text matrix, a list or a grey picture",
                 request.input);
  line.add({"-i,--iterations,--steps", "STEPS", "Steps to take (default 1000)"}, given.steps, 0);
  line.add({"--duration", "SECONDS", "In place of -i (default for a plate's sound: 3)"}, given.duration);
  given.medium.declare(line);
  line.add({"--probe", "I,J", "Record the height at row I, column J at every step; may be repeated"},
           [&](const std::string& text) { request.options.probes.push_back(parse_place(text, "--probe")); });
  line.add({"--probe-output", "FILE", "Write the probes as .csv, a row a step"}, request.probe_output);
  line.add({"--wav", "FILE", "Write the probes as sound, a channel each"}, request.wav);
  line.add({"--spectrum", "FILE", "Write the probes' peaks and their modes as CSV"}, request.spectrum);
  line.add({"--chladni", "HZ", "Take no steps; --output shows the mode nearest to this note"},
           request.chladni_hertz);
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
  given.medium.refuse_clashes();
  refuse_if(given.steps && given.duration, "-i and --duration both give the length; use one.");
  refuse_if(request.round && request.mask, "--round and --mask both give the shape; use one.");
  refuse_if(given.strike_width && request.strikes.empty(), "--strike-width needs a --strike.");
  refuse_if(request.options.snapshot_interval && request.shared.outputs.empty(),
            "--every needs an --output.");
  check_positive("--duration", given.duration);
  check_positive("--strike-width", given.strike_width);
  check_positive("--scale", request.colour_scale);
  check_positive("--chladni", request.chladni_hertz);
  if (given.variant && given.variant != "starpu" && given.variant != "seq" && given.variant != "omp") {
    throw InputError(fmt::format("There is no variant '{}'; choose starpu, seq or omp.", *given.variant));
  }
}

void check_figure(const WaveRequest& request, const Given& given) {
  const SharedFlags& shared = request.shared;
  refuse_if(given.steps || given.duration || request.options.snapshot_interval ||
                shared.checkpoints.save_to || shared.checkpoints.resume_from,
            "--chladni takes no steps, so it has no use for -i, --duration, --every or checkpoints.");
  refuse_if(request.input || !request.strikes.empty() || !request.options.probes.empty() ||
                request.records() || request.colour_scale,
            "--chladni shows one mode, so it has no use for a start, probes, their files or --scale.");
  wave::check_mode_can_be_found(request.intervals, request.options.medium);
  const double highest = wave::highest_frequency(request.options.medium) * request.hertz_per_radian();
  if (*request.chladni_hertz > highest) {
    throw InputError(fmt::format("This grid has no note above {:.6g} Hz, so --chladni {} is too high for it.",
                                 highest, *request.chladni_hertz));
  }
}

Extent size_of(const WaveRequest& request, const Given& given) {
  if (given.size) return parse_extent(*given.size, "-s", 2);
  if (request.input) return wave::intervals_in(request.input->path(), request.input->options());
  Index side = kDefaultSize;
  if (request.plate) side = wave::usual_intervals(*request.plate, given.medium.sample_rate());
  if (given.medium.is_plate() && request.chladni_hertz) side = kDefaultPlateFigureSize;
  Extent intervals{side, side};
  if (const auto& mask = request.mask.file)
    mask->reading([&] { intervals = wave::intervals_in(mask->path(), mask->options()); });
  return intervals;
}

void settle_time(WaveRequest& request, const Given& given) {
  const wave::Stepping stepping = given.medium.stepping(request.intervals.width);
  request.options.medium = stepping.medium;
  request.tempo = stepping.tempo;

  std::optional<double> duration = given.duration;
  // The usual steps would be a few milliseconds of a plate.
  if (!duration && !given.steps && request.plate && (request.wav || request.spectrum))
    duration = kDefaultPlateSeconds;
  request.options.steps = given.steps.value_or(request.chladni_hertz ? 0 : kDefaultSteps);
  if (duration) {
    const double steps = std::round(*duration * request.tempo.steps_per_second());
    if (steps > 0x1p62) throw InputError(fmt::format("--duration {} is too long.", *duration));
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
  if (options.medium.viscosity != 0) text += fmt::format(" --viscosity {}", options.medium.viscosity);
  if (options.medium.is_plate)
    text += fmt::format(" --plate --edges {} --poisson {}", name_of(request.edges), options.medium.poisson);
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
  CommandLine line(kWaveProgram, "Strikes a drumhead or a plate, and shows how it moves and sounds.",
                   kExamples);
  WaveRequest request;
  Given given;
  declare(line, request, given);
  if (!line.parse(arguments)) return std::nullopt;

  refuse_clashes(request, given);
  request.edges = given.medium.edges(request.round || request.mask);
  request.plate = given.medium.plate();
  request.intervals = size_of(request, given);
  request.strike_width = given.strike_width.value_or(
      static_cast<double>(std::min(request.intervals.width, request.intervals.height)) / 8);
  settle_time(request, given);
  if (request.chladni_hertz) check_figure(request, given);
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
