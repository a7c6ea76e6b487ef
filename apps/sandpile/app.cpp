#include "apps/sandpile/app.hpp"

#include <fmt/format.h>

#include "apps/common/launch.hpp"
#include "apps/common/progress_bar.hpp"
#include "apps/sandpile/files.hpp"
#include "apps/sandpile/operands.hpp"
#include "apps/sandpile/report.hpp"
#include "scree/sandpile.hpp"

namespace scree::apps {
namespace {

sandpile::Result solve_start(runtime::Session& session, sandpile::Heights start,
                             const SandpileRequest& request, const sandpile::Options& options) {
  sandpile::Problem problem{with_added(session, std::move(start), request)};
  // Adding the identity makes a configuration recurrent, and leaves it in its class.
  if (request.recurrent || request.identity) problem.operation = sandpile::Operation::recurrent_equivalent;
  if (request.inverse) problem.operation = sandpile::Operation::inverse;
  return sandpile::run(session, std::move(problem), options);
}

sandpile::Result solve_file(runtime::Session& session, const SandpileRequest& request,
                            const sandpile::Options& options) {
  const auto file = request.input->open();
  if (!request.cells && !file->states_size()) {
    refuse_if(request.pile.has_value(), "On the plane, give the pile as a line of the list.");
    return sandpile::run(session, {sandpile::ListOnPlane{*file}}, options);
  }
  const Rect grid = grid_of_input(request, *file);
  sandpile::Heights start = sandpile::read_start(*file, grid, session.ranks());
  if (request.pile)
    start = sandpile::with_pile(std::move(start), *request.pile, session.ranks(),
                                request.lattice.connectivity().layers);
  sandpile::Result result = solve_start(session, std::move(start), request, options);
  result.place = grid;
  return result;
}

sandpile::Heights make_start(runtime::Session& session, const SandpileRequest& request) {
  const runtime::Ranks& ranks = request.shared.session.ranks;
  if (request.is_busy_everywhere())
    sandpile::check_room_for_head_start(*request.cells, request.options, ranks);
  sandpile::Heights start = request.uniform_height()
                                ? sandpile::filled_start(session, *request.cells, *request.uniform_height())
                                : sandpile::named_start(*request.start_name, *request.cells, ranks);
  return request.pile ? sandpile::with_pile(std::move(start), *request.pile, ranks,
                                            request.lattice.connectivity().layers)
                      : std::move(start);
}

void show(ProgressBar& bar, const sandpile::Status& status, std::optional<Index> limit) {
  std::string text(status.phase);
  if (status.levels > 1) text = fmt::format("level {} of {}, {}", status.level, status.levels, text);
  const auto [steps, awake, tiles] = status.toppling;
  if (tiles > 0) text += fmt::format(", sweep {}, {}/{} tiles", steps, awake, tiles);
  bar.show(limit ? std::optional(static_cast<double>(steps) / static_cast<double>(std::max<Index>(*limit, 1)))
                 : std::nullopt,
           text);
}

sandpile::Result solve(runtime::Session& session, const SandpileRequest& request,
                       const engine::Hooks& hooks) {
  ProgressBar bar;
  sandpile::Options options = request.options;
  options.watch = hooks;
  options.observer = [&](const sandpile::Status& status) {
    show(bar, status, options.settings.iteration_limit);
  };
  if (request.identity && request.added.empty())
    return sandpile::run(
        session, {sandpile::NoSand{*request.cells}, sandpile::Operation::recurrent_equivalent}, options);
  if (request.input) return solve_file(session, request, options);
  if (request.cells) return solve_start(session, make_start(session, request), request, options);
  return sandpile::run(session,
                       {sandpile::PileOnPlane{static_cast<std::uint64_t>(*request.pile),
                                              static_cast<std::uint64_t>(request.fill.value_or(0))}},
                       options);
}

// Every cell starts unstable, and far too few sweeps are asked for to drain any tile. Nothing of the result
// is wanted.
bool is_dense_timing(const SandpileRequest& request) {
  const sandpile::Settings& settings = request.options.settings;
  const Index height = request.uniform_height().value_or(0);
  if (!request.cells || !settings.iteration_limit || height < 4 || height > 7) return false;
  const Index side = std::min(request.cells->width, request.cells->height);
  return *settings.iteration_limit / side <= side / 32 && request.options.domain.is_open_square() &&
         settings.variant == "starpu" && !sandpile::needs_overflow_zone(settings.kernel, settings.order) &&
         !request.pile && !request.input && !request.identity && !request.needs_bounds() &&
         !request.options.keep_odometer && !request.dump && !request.show_hash;
}

void run(const SandpileRequest& request) {
  AppRun app(
      program_name(request.options.settings.order), request.shared, [&] { return problem_of(request); },
      is_dense_timing(request));
  runtime::Session& session = app.session();
  const sandpile::Result result = solve(session, request, app.hooks());
  const sandpile::Domain domain = domain_of(request, result);
  GroupFindings findings;
  if (request.tests_recurrence)
    findings.recurrent = sandpile::is_recurrent(session, result.heights.view(), domain);
  // The result is equivalent to the start, or to its inverse, so it has the same order.
  if (request.wants_order) findings.order = sandpile::order_of(session, result.heights.view(), domain);
  if (request.wants_group_order)
    findings.group_order = sandpile::group_order(session, result.heights.extent(), domain);
  const double seconds = app.stop_clock();

  if (request.verify)
    sandpile::verify(result.start.view(), result.heights.view(), result.odometer.view(), result.stable,
                     session.ranks(), domain);
  write_files(request, result);
  print_report(request, session, result, seconds, findings);
  app.finish([&] { return summary_of(request, session, result); });
}

}  // namespace

int sandpile_main(sandpile::Order order, int argc, char** argv) {
  return run_app(program_name(order), argc, argv, [&](const auto& arguments) {
    if (const auto request = parse_request(order, arguments)) run(*request);
  });
}

}  // namespace scree::apps
