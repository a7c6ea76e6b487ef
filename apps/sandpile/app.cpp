#include "apps/sandpile/app.hpp"

#include <fmt/core.h>

#include "apps/common/progress_bar.hpp"
#include "apps/sandpile/report.hpp"
#include "scree/sandpile/starts.hpp"
#include "scree/sandpile/verify.hpp"

namespace scree::apps {
namespace {

sandpile::Heights make_start(const SandpileRequest& request) {
  const runtime::Ranks& ranks = request.shared.session.ranks;
  const bool unstable_everywhere = request.start_name == "4partout" || request.fill >= 4;
  if (unstable_everywhere) sandpile::check_room_for_head_start(*request.cells, request.options, ranks);
  sandpile::Heights start = request.input ? sandpile::read_start(*request.input, ranks)
                            : request.start_name
                                ? sandpile::named_start(*request.start_name, *request.cells, ranks)
                                : sandpile::filled_start(*request.cells, request.fill.value_or(0), ranks);
  return request.pile ? sandpile::with_pile(std::move(start), *request.pile, ranks) : std::move(start);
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

sandpile::Stabilised solve(runtime::Session& session, const SandpileRequest& request,
                           const engine::Watch& watch) {
  ProgressBar bar;
  sandpile::Options options = request.options;
  options.watch = watch;
  options.observer = [&](const sandpile::Status& status) {
    show(bar, status, options.settings.iteration_limit);
  };
  if (request.identity) return sandpile::identity(session, *request.cells, options);
  if (request.cells || request.input) return sandpile::stabilise(session, make_start(request), options);
  return sandpile::pile_on_plane(session, *request.pile, request.fill.value_or(0), options);
}

void run(const SandpileRequest& request) {
  AppRun app(program_name(request.options.settings.order), request.shared,
             [&] { return problem_of(request); });
  runtime::Session& session = app.session();
  const sandpile::Stabilised result = solve(session, request, app.watch());
  const double seconds = app.stop_clock();

  if (request.verify)
    sandpile::verify(result.start.view(), result.heights.view(), result.odometer.view(), result.stable,
                     session.ranks());
  write_files(request, result);
  print_report(request, session, result, seconds);
  app.finish([&] { return summary_of(request, result); });
}

}  // namespace

int sandpile_main(sandpile::Order order, int argc, char** argv) {
  return exit_status_of(program_name(order), [&] {
    if (const auto request = parse_request(order, {argv + 1, argv + argc})) run(*request);
  });
}

}  // namespace scree::apps
