#include "apps/sandpile/app.hpp"

#include <fmt/core.h>

#include "apps/common/progress_bar.hpp"
#include "apps/sandpile/files.hpp"
#include "apps/sandpile/report.hpp"
#include "scree/sandpile/starts.hpp"
#include "scree/sandpile/verify.hpp"

namespace scree::apps {
namespace {

// In the file's coordinates.
Rect grid_for(const SandpileRequest& request, const io::ArrayReader& file) {
  const std::optional<Rect> list = file.list_bounds();
  if (!request.cells) return list.value_or(Rect::of(file.extent()));
  refuse_if(!list, "That --input brings its own size; leave out -s and --cells.");
  const auto [width, height] = *request.cells;
  const bool centred = request.origin_in_centre.value_or(std::min(list->left, list->top) < 0);
  return centred ? Rect{-(width / 2), -(height / 2), width - width / 2, height - height / 2}
                 : Rect::of(*request.cells);
}

sandpile::Stabilised solve_file(runtime::Session& session, const SandpileRequest& request,
                                const sandpile::Options& options) {
  const auto file = request.input->open();
  if (!request.cells && !file->states_size()) {
    refuse_if(request.pile.has_value(), "On the plane, give the pile as a line of the list.");
    return sandpile::list_on_plane(session, *file, options);
  }
  const Rect grid = grid_for(request, *file);
  sandpile::Heights start = sandpile::read_start(*file, grid, session.ranks());
  if (request.pile) start = sandpile::with_pile(std::move(start), *request.pile, session.ranks());
  sandpile::Stabilised result = sandpile::stabilise(session, std::move(start), options);
  result.place = grid;
  return result;
}

sandpile::Heights make_start(const SandpileRequest& request) {
  const runtime::Ranks& ranks = request.shared.session.ranks;
  const bool unstable_everywhere = request.start_name == "4partout" || request.fill >= 4;
  if (unstable_everywhere) sandpile::check_room_for_head_start(*request.cells, request.options, ranks);
  sandpile::Heights start = request.start_name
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
  if (request.input) return solve_file(session, request, options);
  if (request.cells) return sandpile::stabilise(session, make_start(request), options);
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
