#include "apps/wave/app.hpp"

#include <fmt/format.h>

#include "apps/common/app_run.hpp"
#include "apps/common/digest.hpp"
#include "apps/common/json_report.hpp"
#include "apps/common/launch.hpp"
#include "apps/common/progress_bar.hpp"
#include "apps/wave/files.hpp"
#include "scree/wave.hpp"

namespace scree::apps {
namespace {

wave::Sheet make_sheet(const WaveRequest& request) {
  wave::Sheet sheet(request.intervals, request.shared.session.ranks);
  if (request.round) sheet.cut_round();
  if (const auto& mask = request.mask.file)
    mask->reading([&] { sheet.cut_to_mask(mask->path(), request.mask.options()); });
  if (request.input) wave::read_heights(sheet, request.input->path(), request.input->options());
  for (const wave::Place centre : request.strikes) wave::strike(sheet, centre, request.strike_width);
  return sheet;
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

Json parameters(const WaveRequest& request, const wave::Result& solved) {
  const wave::Options& options = request.options;
  const wave::Plan& plan = solved.plan;
  Json json;
  json["variant"] = request.variant;
  json["width"] = request.intervals.width;
  json["height"] = request.intervals.height;
  json["round"] = request.round;
  json["mask"] = request.mask ? Json(request.mask.file->name()) : Json();
  json["invert_mask"] = request.mask.inverted;
  json["input"] = request.input ? Json(request.input->name()) : Json();
  json["strikes"] = as_pairs(request.strikes);
  json["strike_width"] = request.strikes.empty() ? Json() : Json(request.strike_width);
  json["probes"] = as_pairs(solved.probes);
  json["steps"] = options.steps;
  json["c"] = options.medium.c;
  json["damping"] = options.medium.damping;
  json["steps_per_second"] = request.tempo.steps_per_second();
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

}  // namespace

int wave_main(int argc, char** argv) {
  return run_app(kWaveProgram, argc, argv, [](const auto& arguments) {
    if (const auto request = parse_wave_request(arguments)) run(*request);
  });
}

}  // namespace scree::apps
