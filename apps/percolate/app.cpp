#include "apps/percolate/app.hpp"

#include <fmt/format.h>

#include "apps/common/launch.hpp"
#include "apps/common/progress_bar.hpp"
#include "apps/percolate/report.hpp"
#include "scree/io/output_file.hpp"

namespace scree::apps {
namespace {

bool is_table(const std::filesystem::path& path) { return io::extension_of(path) == ".csv"; }

double fraction(Index part, Index whole) { return static_cast<double>(part) / static_cast<double>(whole); }

std::vector<PercolationRun> simulate(runtime::Session& session, const PercolationRequest& request,
                                     const engine::Hooks& hooks) {
  const percolation::Problem problem{
      request.model,
      request.width,
      request.replicas,
      request.start,
      request.tabled ? percolation::logarithmic_rows(request.height) : std::vector{request.height},
      request.sweep,
      request.torus_lines};
  ProgressBar bar;
  const auto show = [&](Index lattice, Index row) {
    bar.show(
        fraction(lattice * request.height + row,
                 std::max<Index>(1, std::ssize(request.sweep)) * request.height),
        fmt::format("p {}, row {} of {}", request.sweep.empty() ? request.model.p : request.sweep[lattice],
                    row, request.height));
  };
  return percolation::run(session, problem, {request.settings, show, hooks}).lattices;
}

void write_picture(const std::filesystem::path& path, runtime::Session& session,
                   const PercolationRequest& request) {
  ProgressBar bar;
  const auto show = [&](Index row) { bar.show(fraction(row, request.height), "drawing"); };
  if (request.torus_lines) {
    percolation::Lattice lattice(request.width, request.torus_lines, 1, request.start, session.ranks());
    percolation::advance_to(session, lattice, request.model, request.height, {}, show);
    const io::Picture picture = percolation::picture_of_first_torus(lattice);
    return session.ranks().on_first([&] { io::write_png(path, picture); });
  }
  const io::Picture picture = percolation::space_time_picture(session, request.model, request.width,
                                                              request.height, request.start, show);
  if (session.ranks().is_first()) return io::write_png(path, picture);
  std::vector<io::Pixel> unused(picture.extent.width);
  for (Index row = 0; row < picture.extent.height; ++row) picture.paint_row(row, unused);
}

percolation::CriticalPoint search(runtime::Session& session, const PercolationRequest& request,
                                  const engine::Hooks& hooks) {
  ProgressBar bar;
  const auto show = [&](double done, double p) { bar.show(done, fmt::format("trying p {:.6f}", p)); };
  percolation::Search search{request.effort, request.settings, show, hooks};
  if (request.torus_lines) search.least_torus = {request.width, *request.torus_lines};
  return percolation::find_critical(session, request.model, search);
}

void run(const PercolationRequest& request) {
  AppRun app(kPercolationProgram, request.shared, [&] { return problem_of(request); });
  runtime::Session& session = app.session();
  if (request.find_critical) {
    const percolation::CriticalPoint found = search(session, request, app.hooks());
    print_report(request, session, found, app.stop_clock());
    return app.finish([&] { return summary_of(request, found); });
  }

  const std::vector<PercolationRun> runs = simulate(session, request, app.hooks());
  const double seconds = app.stop_clock();
  for (const auto& path : request.shared.outputs)
    is_table(path) ? session.ranks().on_first([&] { write_table(path, runs); })
                   : write_picture(path, session, request);
  print_report(request, session, runs, seconds);
  app.finish([&] { return summary_of(request, session, runs); });
}

}  // namespace

int percolation_main(int argc, char** argv) {
  return run_app(kPercolationProgram, argc, argv, [](const auto& arguments) {
    if (const auto request = parse_percolation_request(arguments)) run(*request);
  });
}

}  // namespace scree::apps
