#include "scree/wave/plain.hpp"

#include "codelets/wave/plain.hpp"

namespace scree::wave {

void run_plain(Sheet& sheet, const Options& options) {
  constexpr Index kUpdatesBetweenReports = Index{1} << 26;
  const View<Point> points = sheet.points();
  const Index count = points.extent().cells();
  const bool masked = sheet.outline() != Outline::rectangle;
  runtime::require_memory(static_cast<double>(count) * (2 * sizeof(double) + 1), "The plain loop");
  // One block, since two that both start on a huge page would fight over the same cache sets.
  const Grid<double> levels({points.width(), 2 * points.height()});
  View<double> now = levels.view().window(points.bounds());
  View<double> before(levels.view().row(points.height()), points.extent());
  const Grid<std::uint8_t> clamped(masked ? points.extent() : Extent{});
  for (Index i = 0; i < count; ++i) {
    const Point point = points.row(0)[i];
    if (point.clamped()) {
      clamped.view().row(0)[i] = 1;
    } else {
      now.row(0)[i] = point.now;
      before.row(0)[i] = point.before;
    }
  }

  const double drag = std::tanh(options.medium.damping);
  const Index report_interval = divide_up(kUpdatesBetweenReports, count);
  std::vector<double> samples;
  for (Index step = 1; step <= options.steps; ++step) {
    plain_step(now, before, clamped.view(), options.medium.c, drag);
    std::swap(now, before);
    samples.clear();
    for (const Place probe : options.probes) samples.push_back(now(probe.row, probe.column));
    if (!samples.empty()) options.listener(step, {samples.data(), {std::ssize(samples), 1}});
    if (step % report_interval == 0) options.progress(step);
  }

  for (Index i = 0; i < count; ++i) {
    if (!points.row(0)[i].clamped()) points.row(0)[i] = {now.row(0)[i], before.row(0)[i]};
  }
}

}  // namespace scree::wave
