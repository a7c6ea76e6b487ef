#include "scree/wave/solve.hpp"

#include <fmt/format.h>

#include <array>

#include "scree/engine/loops.hpp"
#include "scree/engine/spread.hpp"
#include "scree/geometry/error.hpp"
#include "scree/runtime/bands.hpp"
#include "scree/runtime/stopwatch.hpp"
#include "scree/wave/picture.hpp"
#include "scree/wave/plain.hpp"
#include "scree/wave/rule.hpp"

namespace scree::wave {
namespace {

constexpr Index kPlainUpdatesPerStage = Index{1} << 29;
constexpr Index kSamplesPerStage = Index{1} << 18;
constexpr Index kAcceleratorWindow = Index{16} << 20;

// Memory that has never been written is not there yet, and getting it is no part of stepping.
void touch_pages(runtime::Session& session, View<Point> points) {
  constexpr Index kPointsPerPage = 4096 / sizeof(Point);
  runtime::for_each_band(session, "wave_touch", points.extent(), [&](Rect band) {
    for (Index row = band.top; row < band.bottom; ++row) {
      for (Index column = 0; column < points.width(); column += kPointsPerPage) {
        volatile double& height = points(row, column).now;
        height = +height;
      }
    }
  });
}

engine::Loop loop_of(const Options& options) { return {engine::Loop::Kind::parallel_for, options.threads}; }

// Returns the steps taken, which a pause may cut short.
Index run_tiled(runtime::Session& session, Sheet& sheet, const Options& stage, const Plan& plan, bool first) {
  const engine::Plan rounds{
      .tile = plan.tile, .depth = plan.depth, .halo = plan.trip, .step_limit = stage.steps, .lazy = false};
  const runtime::Ranks& ranks = session.ranks();
  std::vector<double> heard;
  const Listener keep = [&](Index /*first_step*/, View<const double> samples) {
    heard.insert(heard.end(), samples.row(0), samples.row(samples.height()));
  };
  WaveRule rule(weights_of(stage.medium), sheet.outline() != Outline::rectangle, plan, stage.probes,
                ranks.several() ? keep : stage.listener);
  if (first) {
    ranks.require_memory(
        engine::overhead_bytes(rule, sheet.points().extent(), sizeof(Point), rounds, session), "This tiling");
  }
  const engine::Observer observer = [&](const engine::Progress& progress) { stage.progress(progress.steps); };
  const engine::PauseTest wants_pause = stage.watch.pause_test();
  const Index steps =
      (stage.solver == Solver::openmp
           ? engine::run_loops(session, sheet.points(), rule, rounds, loop_of(stage), observer, wants_pause)
           : engine::run(session, sheet.points(), rule, rounds, observer, wants_pause))
          .steps;
  if (heard.empty()) return steps;
  ranks.reduce(std::span(heard), runtime::Reduction::bit_or);
  ranks.together([&] { stage.listener(1, {heard.data(), {std::ssize(stage.probes), steps}}); });
  return steps;
}

// The steps from one pause to the next, which count from 1 again.
Options stage_after(const Options& options, Index done, Index steps) {
  Options stage = options;
  stage.steps = steps;
  stage.listener = [&options, done](Index step, View<const double> samples) {
    if (options.listener) options.listener(done + step, samples);
  };
  stage.progress = [&options, done](Index step) {
    if (options.progress) options.progress(done + step);
  };
  return stage;
}

Index longest_stage(const runtime::Session& session, const Options& options, const Plan& plan) {
  // The plain loop can't pause.
  if (options.solver == Solver::plain)
    return options.watch.pause_test() ? divide_up(kPlainUpdatesPerStage, plan.tile.cells()) : INT64_MAX;
  // The ranks keep their probes' samples, and put them together after each stage.
  if (!session.ranks().several() || options.probes.empty()) return INT64_MAX;
  return round_up(divide_up(kSamplesPerStage, std::ssize(options.probes)), plan.depth);
}

void check_options(const runtime::Session& session, const Sheet& sheet, const Options& options) {
  session.ranks().check_same_problem(fmt::format("a wave with c {}, damping {} and {} probes, for {} steps",
                                                 options.medium.c, options.medium.damping,
                                                 options.probes.size(), options.steps));
  check(options.medium);
  if (sheet.ranks().count() != session.ranks().count())
    throw std::invalid_argument("The sheet must be made with the session's ranks.");
  if (options.solver != Solver::tuned && session.ranks().several())
    throw InputError("Only the variant starpu runs on several ranks.");
  for (const Place probe : options.probes) sheet.check_holds(probe, "probe");
  const Settings& given = options.settings;
  if (options.steps < 0 || std::min({options.snapshot_interval.value_or(1), given.depth.value_or(1),
                                     given.tile_width.value_or(1), given.tile_height.value_or(1)}) < 1) {
    throw InputError("Steps count from 0; an interval, a depth and a tile's sides from 1.");
  }
}

Solved plan_run(runtime::Session& session, const Sheet& sheet, const Options& options) {
  const Extent points = sheet.points().extent();
  if (options.solver == Solver::plain) return {.plan = {points, 1, 1}};
  const Job job{points, std::min(options.steps, options.snapshot_interval.value_or(INT64_MAX)),
                std::ssize(options.probes), sheet.outline() != Outline::rectangle, session.ranks().count()};
  const bool by_tasks = options.solver == Solver::tuned;
  const Index threads = loop_of(options).team_size();
  // On accelerators alone, a tile has no cache to fit.
  const Plan plan = make_plan(job, options.settings, by_tasks ? session.shares() : threads,
                              session.cpu_workers() > 0 ? session.machine().l2_bytes : kAcceleratorWindow);
  runtime::require_memory(
      2.0 * sizeof(double) * static_cast<double>(job.probes) * static_cast<double>(plan.depth),
      "Probing at this depth");
  return {plan, std::min(by_tasks ? session.all_workers() : threads, Tiling(points, plan.tile).size())};
}

}  // namespace

Solved solve(runtime::Session& session, Sheet& sheet, const Options& options) {
  check_options(session, sheet, options);
  Solved solved = plan_run(session, sheet, options);
  const View<Point> points = sheet.points();
  touch_pages(session, points);
  if (options.snapshot) options.snapshot(0);

  const engine::Watch& watch = options.watch;
  const double scale = watch.spectators.empty() ? 0 : amplitude(sheet);
  Index done = 0;
  const std::array kept{watch.keep("points", points, sheet.ranks().bands(points.extent())),
                        watch.keep("step", done)};
  if (done > options.steps) watch.keeper->refuse(fmt::format("it is already at step {}", done));
  const auto scene = [&]() -> engine::Scene {
    return {
        done, done == options.steps, divide_up(points.width(), 64), points.extent(), 0, [&](const auto& use) {
          engine::stream_to_first(sheet.ranks(), points,
                                  [&](const Rows& rows) { use(picture_of(rows, sheet.outline(), scale)); });
        }};
  };

  const Index interval = options.snapshot_interval.value_or(INT64_MAX);
  for (watch.show(scene()); done < options.steps; watch.pause(scene())) {
    const Options stage =
        stage_after(options, done,
                    std::min({interval - done % interval, watch.next_stop(done, options.steps) - done,
                              longest_stage(session, options, solved.plan)}));
    const runtime::Stopwatch stopwatch;
    if (options.solver == Solver::plain) run_plain(sheet, stage);
    const Index steps = options.solver == Solver::plain
                            ? stage.steps
                            : run_tiled(session, sheet, stage, solved.plan, solved.updates == 0);
    solved.seconds += stopwatch.seconds();
    solved.updates +=
        static_cast<double>(steps) * static_cast<double>(points.bounds().grown(-1).extent().cells());
    done += steps;
    if (options.snapshot && (done % interval == 0 || done == options.steps)) options.snapshot(done);
  }
  watch.rest(true);
  return solved;
}

double cycles_per_point(const Solved& solved) {
  if (solved.updates == 0) return 0;
  return solved.seconds * runtime::measure_clock_rate() * static_cast<double>(solved.busy_workers) /
         solved.updates;
}

}  // namespace scree::wave
