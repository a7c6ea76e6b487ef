#include "scree/wave/solve.hpp"

#include "scree/engine/engine.hpp"
#include "scree/geometry/error.hpp"
#include "scree/runtime/bands.hpp"
#include "scree/runtime/stopwatch.hpp"
#include "scree/wave/plain.hpp"
#include "scree/wave/rule.hpp"

namespace scree::wave {
namespace {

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

void run_tuned(runtime::Session& session, Sheet& sheet, const Options& stage, const Plan& plan, bool first) {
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
  engine::run(session, sheet.points(), rule, rounds,
              [&](const engine::Progress& progress) { stage.progress(progress.steps); });
  if (heard.empty()) return;
  ranks.reduce(std::span(heard), runtime::Reduction::bit_or);
  ranks.together([&] { stage.listener(1, {heard.data(), {std::ssize(stage.probes), stage.steps}}); });
}

// The steps from one snapshot to the next, which count from 1 again.
Options stage_after(const Options& options, Index done, Index steps) {
  return {.medium = options.medium,
          .steps = steps,
          .probes = options.probes,
          .listener =
              [&options, done](Index step, View<const double> samples) {
                if (options.listener) options.listener(done + step, samples);
              },
          .progress =
              [&options, done](Index step) {
                if (options.progress) options.progress(done + step);
              }};
}

}  // namespace

Solved solve(runtime::Session& session, Sheet& sheet, const Options& options) {
  check(options.medium);
  for (const Place probe : options.probes) sheet.check_holds(probe, "probe");
  const Settings& given = options.settings;
  if (options.steps < 0 || std::min({options.snapshot_interval.value_or(1), given.depth.value_or(1),
                                     given.tile_width.value_or(1), given.tile_height.value_or(1)}) < 1) {
    throw InputError("Steps count from 0; an interval, a depth and a tile's sides from 1.");
  }

  if (sheet.ranks().count() != session.ranks().count())
    throw std::invalid_argument("The sheet must be made with the session's ranks.");
  if (options.solver != Solver::tuned && session.ranks().several())
    throw InputError("Only the task graph runs on several ranks.");

  const Extent points = sheet.points().extent();
  const Index interval = std::min(options.steps, options.snapshot_interval.value_or(INT64_MAX));
  const Job job{points, interval, std::ssize(options.probes), sheet.outline() != Outline::rectangle,
                session.ranks().count()};
  Solved solved{.plan = {points, 1, 1}};
  if (options.solver == Solver::tuned) {
    // On accelerators alone, a tile has no cache to fit.
    solved.plan = make_plan(job, given, session.shares(),
                            session.cpu_workers() > 0 ? session.machine().l2_bytes : kAcceleratorWindow);
    solved.busy_workers = std::min(session.all_workers(), Tiling(points, solved.plan.tile).size());
    runtime::require_memory(
        2.0 * sizeof(double) * static_cast<double>(job.probes) * static_cast<double>(solved.plan.depth),
        "Probing at this depth");
  }
  solved.updates =
      static_cast<double>(options.steps) * static_cast<double>(Rect::of(points).grown(-1).extent().cells());

  touch_pages(session, sheet.points());
  if (options.snapshot) options.snapshot(0);
  // The ranks keep their probes' samples, and put them together after each stage.
  const Index longest_stage = session.ranks().several() && job.probes > 0
                                  ? round_up(divide_up(kSamplesPerStage, job.probes), solved.plan.depth)
                                  : INT64_MAX;
  for (Index done = 0; done < options.steps;) {
    const Options stage = stage_after(
        options, done, std::min({interval - done % interval, options.steps - done, longest_stage}));
    const runtime::Stopwatch stopwatch;
    if (options.solver == Solver::tuned) {
      run_tuned(session, sheet, stage, solved.plan, done == 0);
    } else {
      run_plain(sheet, stage);
    }
    solved.seconds += stopwatch.seconds();
    done += stage.steps;
    if (options.snapshot && (done % interval == 0 || done == options.steps)) options.snapshot(done);
  }
  return solved;
}

double cycles_per_point(const Solved& solved) {
  if (solved.updates == 0) return 0;
  return solved.seconds * runtime::measure_clock_rate() * static_cast<double>(solved.busy_workers) /
         solved.updates;
}

}  // namespace scree::wave
