#include "scree/wave/solve.hpp"

#include <fmt/format.h>

#include <array>

#include "scree/engine/driver.hpp"
#include "scree/engine/simulation.hpp"
#include "scree/runtime/stopwatch.hpp"
#include "scree/wave.hpp"
#include "scree/wave/defaults.hpp"
#include "scree/wave/kernel.hpp"
#include "scree/wave/plain.hpp"
#include "scree/wave/state.hpp"

namespace scree::wave {
namespace {

constexpr Index kPlainUpdatesPerStage = Index{1} << 29;
constexpr Index kSamplesPerStage = Index{1} << 18;

// Memory that has never been written is not there yet, and getting it is no part of stepping.
void touch_pages(runtime::Session& session, const Sheet& sheet) {
  constexpr Index kPointsPerPage = 4096 / sizeof(Point);
  sheet.grid().for_each_slice(session, "wave_touch", [points = sheet.points()](Rect slice) {
    for (Index row = slice.top; row < slice.bottom; ++row) {
      for (Index column = slice.left; column < slice.right; column += kPointsPerPage) {
        volatile double& height = points(row, column).now;
        height = +height;
      }
    }
  });
}

engine::Loop loop_of(const Options& options) { return {engine::Loop::Kind::parallel_for, options.threads}; }

void check_options(const runtime::Session& session, const Sheet& sheet, const Options& options) {
  const Medium& medium = options.medium;
  session.ranks().check_same_problem(
      fmt::format("a {} with c {}, damping {}, viscosity {} and {} probes, for {} steps",
                  medium.is_plate ? fmt::format("plate of Poisson's ratio {} and edges {}", medium.poisson,
                                                static_cast<int>(sheet.edges()))
                                  : "wave",
                  medium.c, medium.damping, medium.viscosity, options.probes.size(), options.steps));
  check(sheet, medium);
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
  const Weights weights = weights_of(options.medium, sheet.edges());
  if (options.solver == Solver::plain) {
    constexpr double kPlainSlowdown = 4;
    return {
        .plan = {
            points, 1, 1, {}, kPlainSlowdown * static_cast<double>(points.cells()) / usual_rate(weights)}};
  }
  const Job job{points,
                std::min(options.steps, options.snapshot_interval.value_or(INT64_MAX)),
                std::ssize(options.probes),
                sheet.outline() != Outline::rectangle,
                session.ranks().count(),
                sheet.grid().rank_grid(),
                weights};
  const bool by_tasks = options.solver == Solver::tuned;
  const Index threads = loop_of(options).team_size();
  const Plan plan = by_tasks ? make_plan(job, options.settings, session)
                             : make_plan(job, options.settings, threads, session.machine().l2_bytes);
  runtime::require_memory(double{engine::Rounds::kMostAtOnce} * sizeof(double) *
                              static_cast<double>(job.probes) * static_cast<double>(plan.depth),
                          "Probing at this depth");
  return {plan, std::min(by_tasks ? session.all_workers() : threads,
                         engine::tiling_of(points, engine_plan(plan, weights)).size())};
}

class WaveRun : public engine::Run {
 public:
  WaveRun(runtime::Session& session, Sheet& sheet, const Options& options, State& state, Solved& solved,
          double colour_scale)
      : sheet_(sheet),
        options_(options),
        state_(state),
        solved_(solved),
        colour_scale_(colour_scale),
        first_step_(state.step),
        kernel_(
            weights_of(options.medium, sheet.edges()), sheet.outline() != Outline::rectangle, solved.plan,
            options.probes,
            [this](Index step, View<const double> samples) { hear_own(first_step_ + step, samples); },
            session.machine().l1_bytes) {
    if (options.solver == Solver::plain) return;
    const Plan& plan = solved.plan;
    simulation_.emplace(session, sheet.grid(), kernel_, engine_plan(plan, weights_of(options.medium)),
                        options.solver == Solver::openmp ? std::optional(loop_of(options)) : std::nullopt);
  }

  Index step() const override { return state_.step; }
  bool is_finished() const override { return step() == options_.steps; }

  void advance(Index stop, const engine::Controls& controls) override {
    const Index interval = options_.snapshot_interval.value_or(INT64_MAX);
    Index steps = std::min(
        {std::min(stop, options_.steps) - step(), interval - step() % interval, longest_stage(controls)});
    const runtime::Stopwatch stopwatch;
    if (simulation_) {
      kernel_.begin_rounds(steps);
      steps = simulation_->advance(steps, controls).steps;
      join_ranks_samples(steps);
    } else {
      advance_plainly(steps, controls);
    }
    state_.step += steps;
    if (is_finished()) synchronise();
    solved_.seconds += stopwatch.seconds();
    solved_.updates +=
        static_cast<double>(steps) * static_cast<double>(sheet_.moving_bounds().extent().cells());
    if (!options_.snapshot || (step() % interval != 0 && !is_finished())) return;
    synchronise();
    options_.snapshot(step());
  }

  void synchronise() override {
    if (simulation_) simulation_->synchronise();
  }

  engine::Scene scene() override {
    const auto draw = [this](const auto& use) {
      const Plane drift = drift_of(sheet_);
      sheet_.grid().stream_to_first(
          [&](const Rows& rows) { use(picture_of(rows, sheet_.outline(), colour_scale_, drift)); });
    };
    // A plate's long waves are slow: its lowest note takes about as many steps as it has points.
    const Index width = sheet_.points().width();
    return {.usual_interval = options_.medium.is_plate ? divide_up(width * width, 256) : divide_up(width, 64),
            .cells = sheet_.points().extent(),
            .draw = draw};
  }

 private:
  Index longest_stage(const engine::Controls& controls) const {
    // The plain loop can't pause.
    if (!simulation_)
      return controls.wants_pause ? divide_up(kPlainUpdatesPerStage, sheet_.points().extent().cells())
                                  : INT64_MAX;
    // The ranks keep their probes' samples, and put them together after each stage.
    if (!sheet_.ranks().several() || options_.probes.empty()) return INT64_MAX;
    return round_up(divide_up(kSamplesPerStage, std::ssize(options_.probes)), solved_.plan.depth);
  }

  void advance_plainly(Index steps, const engine::Controls& controls) {
    run_plain(sheet_,
              {.medium = options_.medium,
               .steps = steps,
               .probes = options_.probes,
               .listener = [this](Index first, View<const double> samples) { hear(step() + first, samples); },
               .progress = [&](Index done) { controls.progress({done}); }});
  }

  // What the probes on this rank's tiles heard.
  void hear_own(Index first_step, View<const double> samples) {
    if (!sheet_.ranks().several()) return hear(first_step, samples);
    unjoined_.insert(unjoined_.end(), samples.row(0), samples.row(samples.height()));
  }

  void join_ranks_samples(Index steps) {
    if (unjoined_.empty()) return;
    sheet_.ranks().reduce(std::span(unjoined_), runtime::Reduction::bit_or);
    sheet_.ranks().together([&] {
      hear(step() + 1, {unjoined_.data(), {std::ssize(options_.probes), steps}});
    });
    unjoined_.clear();
  }

  void hear(Index first_step, View<const double> samples) {
    if (state_.samples) state_.samples->append(samples);
    if (options_.listener) options_.listener(first_step, samples);
  }

  Sheet& sheet_;
  const Options& options_;
  State& state_;
  Solved& solved_;
  const double colour_scale_;
  const Index first_step_;
  WaveKernel kernel_;
  std::optional<engine::Simulation> simulation_;
  std::vector<double> unjoined_;
};

Result run_on_ranks(runtime::Session& session, const Problem& problem, Options options) {
  Sheet& sheet = problem.sheet;
  const engine::Hooks& hooks = options.watch;
  touch_pages(session, sheet);
  State state{.points = sheet.grid(), .records = problem.records};

  std::optional<Place> hears_start;
  if (problem.default_start && !options.medium.is_plate) hears_start = start_by_default(sheet, &session);
  // A simulator that skips the kernels has no memory for the points, and taking out the drift writes them
  // all.
  if (problem.default_start && options.medium.is_plate && !session.skips_kernels())
    hears_start = strike_by_default(sheet);
  const bool chooses_probe = problem.records && options.probes.empty();
  if (chooses_probe) {
    options.probes = {usual_probe(sheet)};
    // A recording goes on at the point where it began, which a checkpoint names unless it is the usual one.
    if (!hooks.holds("step")) state.probe = hears_start ? *hears_start : probe_within_earshot(sheet);
    if (state.probe == options.probes.front()) state.probe.reset();
  }
  sheet.ranks().on_first([&] {
    if (problem.records) state.samples.emplace(std::ssize(options.probes));
  });

  Solved solved = plan_run(session, sheet, options);
  if (options.snapshot) options.snapshot(0);
  const double colour_scale = hooks.observers().empty() ? 0 : amplitude(sheet);
  const engine::Registration saved = hooks.attach(state);
  if (state.step > options.steps)
    hooks.checkpointer()->refuse(fmt::format("it is already at step {}", state.step));
  if (chooses_probe && state.probe) options.probes = {*state.probe};
  if (options.forecast)
    options.forecast(solved.plan.step_seconds * static_cast<double>(options.steps - state.step));

  WaveRun steps(session, sheet, options, state, solved, colour_scale);
  engine::drive(steps, hooks, [&](const engine::Progress& progress) {
    if (options.progress) options.progress(progress.steps);
  });
  hooks.save(/*always=*/true);
  return {solved, options.probes, std::move(state.samples)};
}

bool is_faster_alone(const runtime::Session& session, const Sheet& sheet, const Options& options) {
  constexpr double kMostPoints = 1 << 22;  // since every rank then holds them all
  constexpr double kStepsInMessage = 16;
  const auto points = static_cast<double>(sheet.points().extent().cells());
  const auto steps = static_cast<double>(options.steps);
  const auto& [tile_width, tile_height, depth] = options.settings;
  return points <= kMostPoints && options.watch.empty() && !options.snapshot && !tile_width && !tile_height &&
         !depth &&
         session.is_faster_alone(points * steps / usual_rate(weights_of(options.medium)),
                                 steps / kStepsInMessage);
}

}  // namespace

Result run(runtime::Session& session, const Problem& problem, Options options) {
  Sheet& sheet = problem.sheet;
  check_options(session, sheet, options);
  if (!is_faster_alone(session, sheet, options)) return run_on_ranks(session, problem, std::move(options));
  Sheet whole = sheet.gathered();
  const runtime::Session::Alone alone(session);
  Result result = run_on_ranks(session, {whole, problem.default_start, problem.records}, std::move(options));
  sheet.grid().for_each_block(
      [&](Rect block) { copy_cells(whole.grid().view().window(block), sheet.grid().view().window(block)); });
  if (!sheet.ranks().is_first()) result.recording.reset();
  return result;
}

Solved solve(runtime::Session& session, Sheet& sheet, const Options& options) {
  return run(session, {sheet}, options);
}

double cycles_per_point(const Solved& solved) {
  if (solved.updates == 0) return 0;
  return solved.seconds * runtime::measure_clock_rate() * static_cast<double>(solved.busy_workers) /
         solved.updates;
}

}  // namespace scree::wave
