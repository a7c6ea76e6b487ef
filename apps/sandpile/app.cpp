#include "apps/sandpile/app.hpp"

#include <fmt/core.h>

#include "apps/common/progress_bar.hpp"
#include "apps/sandpile/report.hpp"
#include "scree/sandpile/starts.hpp"

namespace scree::apps {
namespace {

sandpile::Heights make_start(const SandpileRequest& request) {
  sandpile::Heights start = request.start_name
                                ? sandpile::named_start(*request.start_name, request.cells)
                                : sandpile::filled_start(request.cells, request.fill.value_or(0));
  return request.pile ? sandpile::with_pile(std::move(start), *request.pile) : std::move(start);
}

sandpile::Toppled topple_with_progress(runtime::Session& session, sandpile::Heights start,
                                       const sandpile::Settings& settings) {
  ProgressBar bar;
  return sandpile::topple(session, std::move(start), settings, [&](const engine::Progress& progress) {
    std::optional<double> fraction;
    if (const auto limit = settings.iteration_limit) {
      fraction = static_cast<double>(progress.steps) / static_cast<double>(*limit);
    }
    bar.show(fraction, fmt::format("iteration {}, {} of {} tiles awake", progress.steps, progress.awake_tiles,
                                   progress.tiles));
  });
}

void run(const SandpileRequest& request) {
  runtime::Session session(request.shared.session);
  sandpile::Heights start = make_start(request);
  if (const auto notice = session.worker_cap_notice()) {
    fmt::print(stderr, "{}: {}\n", program_name(request.settings.order), *notice);
  }

  const auto began = std::chrono::steady_clock::now();
  const sandpile::Toppled result = topple_with_progress(session, std::move(start), request.settings);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - began;

  write_files(request, result);
  print_report(request, session, result, elapsed.count());
}

}  // namespace

int sandpile_main(sandpile::Order order, int argc, char** argv) {
  return exit_status_of(program_name(order), [&] {
    if (const auto request = parse_request(order, {argv + 1, argv + argc})) run(*request);
  });
}

}  // namespace scree::apps
