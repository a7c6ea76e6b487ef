#include "apps/avalanche/app.hpp"

#include <fmt/format.h>

#include "apps/avalanche/report.hpp"
#include "apps/common/launch.hpp"
#include "apps/common/progress_bar.hpp"
#include "scree/avalanche.hpp"
#include "scree/sandpile/picture.hpp"

namespace scree::apps {
namespace {

avalanche::Result drop_grains(AppRun& app, const AvalanchesRequest& request,
                              std::optional<avalanche::LogFile>& log) {
  const Index drops = request.experiment.drops;
  ProgressBar bar;
  avalanche::Options options{.watch = app.hooks()};
  options.observer = [&](Index made) {
    bar.show(static_cast<double>(made) / static_cast<double>(drops),
             made == 0 ? "making the piles stationary" : fmt::format("drop {} of {}", made, drops));
  };
  if (request.log) {
    app.session().ranks().on_first([&] { log.emplace(*request.log, request.experiment); });
    options.log = [&](std::span<const avalanche::Drop> batch) { log->add(batch); };
  }
  return avalanche::run(app.session(), request.experiment, options);
}

void write_output(const std::filesystem::path& path, const avalanche::Result& result,
                  const avalanche::Experiment& experiment) {
  if (io::extension_of(path) == ".csv")
    return avalanche::write_histograms(path, result.histograms, experiment);
  io::write_png(path,
                sandpile::in_true_geometry(sandpile::picture_of_odometer(result.largest_odometer.view()),
                                           experiment.connectivity));
}

void run(const AvalanchesRequest& request) {
  AppRun app(kAvalanchesProgram, request.shared, [&] { return description_of(request.experiment); });
  std::optional<avalanche::LogFile> log;
  const avalanche::Result result = drop_grains(app, request, log);
  const double seconds = app.stop_clock();
  app.session().ranks().on_first([&] {
    if (log) log->commit();
    for (const auto& path : request.shared.outputs) write_output(path, result, request.experiment);
  });
  print_report(request, app.session(), result, seconds);
  app.finish([&] { return summary_of(request, result); });
}

}  // namespace

int avalanches_main(int argc, char** argv) {
  return run_app(kAvalanchesProgram, argc, argv, [](const auto& arguments) {
    if (const auto request = parse_avalanches_request(arguments)) run(*request);
  });
}

}  // namespace scree::apps
