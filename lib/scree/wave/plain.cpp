#include "scree/wave/plain.hpp"

#include "codelets/wave/plain.hpp"
#include "codelets/wave/plain_stages.hpp"

namespace scree::wave {

void run_plain(Sheet& sheet, const Options& options) {
  constexpr Index kUpdatesBetweenReports = Index{1} << 26;
  const View<Point> points = sheet.points();
  const Index count = points.extent().cells();
  const bool masked = sheet.outline() != Outline::rectangle;
  const Weights weights = weights_of(options.medium, sheet.edges());
  const bool is_staged = weights.stages() == 2;
  const Index arrays = weights.viscosity != 0 ? 3 : 2;
  const Index ghosts = is_staged ? kPlainGhosts : 0;
  const Extent ghosted = points.bounds().grown(ghosts).extent();
  runtime::require_memory(static_cast<double>(ghosted.cells()) * static_cast<double>(arrays * 8 + 1),
                          "The plain loop");
  // One block, since two that both start on a huge page would fight over the same cache sets.
  const Grid<double> levels({ghosted.width, arrays * ghosted.height});
  const auto array = [&](Index number) {
    return View<double>(levels.view().row(number * ghosted.height + ghosts) + ghosts, points.extent(),
                        ghosted.width);
  };
  View<double> now = array(0);
  View<double> before = array(1);
  const Grid<std::uint8_t> clamped(masked ? points.extent() : Extent{});
  sheet.for_each_point(points.bounds(), [&](Place place) {
    const auto [row, column] = place;
    if (points(row, column).clamped()) {
      clamped.view()(row, column) = 1;
    } else {
      now(row, column) = points(row, column).now;
      before(row, column) = points(row, column).before;
    }
  });

  const double drag = std::tanh(options.medium.damping);
  const Index report_interval = divide_up(kUpdatesBetweenReports, count);
  std::vector<double> samples;
  for (Index step = 1; step <= options.steps; ++step) {
    if (is_staged) {
      plain_staged_step(now, before, array(arrays - 1), clamped.view(), weights, options.medium.c, drag);
    } else {
      plain_step(now, before, clamped.view(), options.medium.c, drag);
    }
    std::swap(now, before);
    samples.clear();
    for (const Place probe : options.probes) samples.push_back(now(probe.row, probe.column));
    if (!samples.empty()) options.listener(step, {samples.data(), {std::ssize(samples), 1}});
    if (step % report_interval == 0) options.progress(step);
  }

  sheet.for_each_point(points.bounds(), [&](Place place) {
    const auto [row, column] = place;
    if (!points(row, column).clamped()) points(row, column) = {now(row, column), before(row, column)};
  });
}

}  // namespace scree::wave
