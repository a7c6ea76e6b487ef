#include "apps/wave/app.hpp"

#include <fmt/format.h>

#include "apps/common/app_run.hpp"
#include "apps/common/digest.hpp"
#include "apps/common/json_report.hpp"
#include "apps/common/launch.hpp"
#include "apps/common/progress_bar.hpp"
#include "apps/wave/files.hpp"
#include "apps/wave/medium_flags.hpp"
#include "scree/wave.hpp"

namespace scree::apps {
namespace {

wave::Sheet make_sheet(const WaveRequest& request) {
  wave::Sheet sheet(request.intervals, request.edges, request.shared.session.ranks);
  if (request.round) sheet.cut_round();
  if (const auto& mask = request.mask.file)
    mask->reading([&] { sheet.cut_to_mask(mask->path(), request.mask.options()); });
  if (request.input) wave::read_heights(sheet, request.input->path(), request.input->options());
  for (const wave::Place centre : request.strikes) wave::strike(sheet, centre, request.strike_width);
  return sheet;
}

void warn_if_long(double seconds, const WaveRequest& request) {
  const double hours = seconds / 3600;
  if (hours < 1) return;
  warn(fmt::format(
      "These {} steps will take roughly {:.0f} hours.{}", request.options.steps, std::ceil(hours),
      request.plate ? " For the same duration, half the size takes a sixteenth of the time." : ""));
}

wave::Result solve_with_progress(runtime::Session& session, const wave::Problem& problem,
                                 wave::Options options) {
  ProgressBar bar;
  options.progress = [&](Index step) {
    bar.show(static_cast<double>(step) / static_cast<double>(options.steps),
             fmt::format("step {} of {}", step, options.steps));
  };
  return wave::run(session, problem, options);
}

Json as_pairs(std::span<const wave::Place> places) {
  Json pairs = Json::array();
  for (const auto [row, column] : places) pairs.push_back({row, column});
  return pairs;
}

Json sheet_parameters(const WaveRequest& request) {
  const wave::Medium& medium = request.options.medium;
  Json json;
  json["variant"] = request.variant;
  json["width"] = request.intervals.width;
  json["height"] = request.intervals.height;
  json["round"] = request.round;
  json["mask"] = request.mask ? Json(request.mask.file->name()) : Json();
  json["invert_mask"] = request.mask.inverted;
  json["plate"] = medium.is_plate;
  if (medium.is_plate) {
    json["edges"] = name_of(request.edges);
    json["poisson"] = medium.poisson;
  }
  if (const auto& plate = request.plate) {
    json["metres"] = plate->metres;
    json["thickness"] = plate->thickness;
    json["young"] = plate->material.young;
    json["density"] = plate->material.density;
    json["kappa"] = wave::bending_constant(*plate);
  }
  json["c"] = medium.c;
  json["damping"] = medium.damping;
  json["viscosity"] = medium.viscosity;
  json["steps_per_second"] = request.tempo.steps_per_second();
  return json;
}

Json parameters(const WaveRequest& request, const wave::Result& solved) {
  const wave::Plan& plan = solved.plan;
  Json json = sheet_parameters(request);
  json["input"] = request.input ? Json(request.input->name()) : Json();
  json["strikes"] = as_pairs(request.strikes);
  json["strike_width"] = request.strikes.empty() ? Json() : Json(request.strike_width);
  json["probes"] = as_pairs(solved.probes);
  json["steps"] = request.options.steps;
  json["tile_width"] = plan.tile.width;
  json["tile_height"] = plan.tile.height;
  json["depth"] = plan.depth;
  return json;
}

RunSummary summary_of(const WaveRequest& request, const wave::Sheet& sheet, bool has_result,
                      const wave::Solved& solved, double cycles) {
  RunSummary summary{.kernel = kWaveProgram,
                     .size = size_text(request.intervals),
                     .variant = request.variant,
                     .tile = solved.plan.tile,
                     .depth = solved.plan.depth,
                     .iterations = request.options.steps,
                     .updates = solved.updates,
                     .cycles_per_point = cycles};
  if (request.variant != "starpu")
    summary.threads =
        request.variant == "seq"
            ? 1
            : engine::Loop{engine::Loop::Kind::parallel_for, request.options.threads}.team_size();
  if (request.options.medium.is_plate) summary.start = fmt::format("plate-{}", name_of(request.edges));
  // The plain loop rounds differently, so it is compared only with itself.
  summary.tiling = request.variant == "seq" ? "plain" : "tuned";
  summary.result = has_result ? digest_of_grid(sheet.grid()) : kNoResult;
  return summary;
}

// The standard problem, with nothing to hear.
bool is_plain_timing(const WaveRequest& request) {
  return request.variant == "starpu" && !request.round && !request.mask && !request.input &&
         request.strikes.empty() && !request.records();
}

void run(const WaveRequest& request) {
  AppRun app(
      kWaveProgram, request.shared, [&] { return problem_of(request); }, is_plain_timing(request));
  runtime::Session& session = app.session();
  wave::Sheet sheet = make_sheet(request);
  wave::Options options = request.options;
  options.watch = app.hooks();
  if (!session.skips_kernels()) options.forecast = [&](double seconds) { warn_if_long(seconds, request); };
  WaveFiles files(request, sheet, options);
  const wave::Problem problem{sheet, !request.input && request.strikes.empty(), request.records()};
  const wave::Result solved = solve_with_progress(session, problem, options);
  const double seconds = app.stop_clock();
  const double rate = solved.updates > 0 ? solved.updates / solved.seconds : 0;
  const double cycles = wave::cycles_per_point(solved);
  files.finish(solved);

  if (!request.shared.json) {
    fmt::print("{} steps in {:.3f} s: {:.3g} G updates a second, {:.3g} cycles a point a step\n",
               options.steps, seconds, rate / 1e9, cycles);
  } else {
    Json json = parameters(request, solved);
    add_run(json, session, sheet.grid().rank_grid(), seconds);
    json["updates_per_second"] = rate;
    json["cycles_per_point"] = cycles;
    json["energy"] = session.skips_kernels() ? Json() : Json(wave::energy(sheet, options.medium));
    fmt::print("{}\n", one_line(json));
  }
  app.finish([&] { return summary_of(request, sheet, !session.skips_kernels(), solved, cycles); });
}

void show_figure(const WaveRequest& request) {
  AppRun app(kWaveProgram, request.shared, [&] { return problem_of(request); });
  const wave::Sheet sheet = make_sheet(request);
  const wave::Medium& medium = request.options.medium;
  const wave::Figure figure = wave::nearest_mode(
      sheet, medium,
      std::min(*request.chladni_hertz / request.hertz_per_radian(), wave::highest_frequency(medium)));
  const double seconds = app.stop_clock();
  const double hertz = figure.frequency * request.hertz_per_radian();
  sheet.ranks().on_first([&] { write_figure(request, figure); });
  app.hooks().show({.is_last = true, .cells = sheet.points().extent(), .draw = [&](const auto& use) {
                      sheet.ranks().on_first([&] { use(wave::picture_of(figure)); });
                    }});

  if (!request.shared.json) {
    fmt::print("The nearest mode is at {:.6g} Hz\n", hertz);
  } else {
    Json json = sheet_parameters(request);
    add_run(json, app.session(), sheet.grid().rank_grid(), seconds);
    json["mode_hz"] = hertz;
    fmt::print("{}\n", one_line(json));
  }
  app.finish([&] {
    return RunSummary{.kernel = kWaveProgram,
                      .size = size_text(request.intervals),
                      .start = "chladni",
                      .result = digest_of_grid(figure.mode.grid())};
  });
}

}  // namespace

int wave_main(int argc, char** argv) {
  return run_app(kWaveProgram, argc, argv, [](const auto& arguments) {
    if (const auto request = parse_wave_request(arguments))
      request->chladni_hertz ? show_figure(*request) : run(*request);
  });
}

}  // namespace scree::apps
