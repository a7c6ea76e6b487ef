// The jobs that docs/performance.md compares with other programs, and what their extras cost.
#include <fmt/format.h>

#include <cmath>

#include "bench/groups.hpp"
#include "bench/stencil_rules.hpp"
#include "scree/runtime/stopwatch.hpp"
#include "scree/stencil.hpp"

namespace scree::bench {
namespace {

using stencil::Field;

// `timed(session)` makes its fields, and returns the seconds of the run alone.
void print_rates(const char* job, Index updates, const std::function<double(runtime::Session&)>& timed) {
  fmt::print("  {:<44}", job);
  for (const Index workers : {1, 2})
    fmt::print(" {:11.2f}", static_cast<double>(updates) / 1e9 / best_seconds(workers, timed));
  fmt::print("\n");
}

template <class Fields, class Rule, class Options>
double seconds_to_run(runtime::Session& session, Fields&& fields, const Rule& rule, const Options& options) {
  const runtime::Stopwatch stopwatch;
  stencil::run(session, fields, rule, options);
  return stopwatch.seconds();
}

void heat_rates() {
  for (const auto& [job, reduces] :
       {std::pair("heat, 4096^2", false), std::pair("  with a sum every 100 steps", true)}) {
    print_rates(job, Index{4096} * 4096 * 200, [reduces = reduces](runtime::Session& session) {
      Field<double> field({4096, 4096}, texture, session.ranks());
      stencil::Reduction sum{stencil::Reduction::sum};
      return seconds_to_run(session, field, Heat(),
                            stencil::Options<double>{.steps = 200, .reduction = reduces ? &sum : nullptr});
    });
  }
}

void gray_scott_rates() {
  const auto u_at = [](Index row, Index column) { return texture(row, column) / 2; };
  const auto v_at = [](Index row, Index column) { return texture(column, row) / 8; };
  const stencil::Options<GrayScott::Cell> options{.steps = 384};
  print_rates("Gray-Scott, 2048^2, a struct", Index{2048} * 2048 * 384, [&](runtime::Session& session) {
    Field<GrayScott::Cell> field(
        {2048, 2048},
        [&](Index row, Index column) {
          return GrayScott::Cell{u_at(row, column), v_at(row, column)};
        },
        session.ranks());
    return seconds_to_run(session, field, GrayScott(), options);
  });
  print_rates("  as two fields", Index{2048} * 2048 * 384, [&](runtime::Session& session) {
    Field<double> u({2048, 2048}, u_at, session.ranks());
    Field<double> v({2048, 2048}, v_at, session.ranks());
    return seconds_to_run(session, stencil::fields(u, v), GrayScott(), options);
  });
}

void acoustic_rates() {
  const auto start = [](Index row, Index column) {
    return Acoustic::Cell{static_cast<float>(texture(row, column)), static_cast<float>(texture(column, row))};
  };
  for (const auto& [job, count] :
       {std::pair("acoustic, 4096^2, a read-only speed", 0), std::pair("  with a source and a probe", 1),
        std::pair("  with 1000 of each", 1000)}) {
    print_rates(job, Index{4096} * 4096 * 128, [&, count = count](runtime::Session& session) {
      Field<Acoustic::Cell> wave({4096, 4096}, start, session.ranks());
      const Field<float> speed(wave.extent(), 0.1F, session.ranks());
      stencil::Options<Acoustic::Cell> options{.steps = 128};
      std::vector<stencil::Place> places;
      for (Index i = 0; i < count; ++i) {
        options.sources.push_back({{2000, 4 * i}, [](Index step) {
                                     return Acoustic::Cell{std::sin(static_cast<float>(step)), 0};
                                   }});
        places.emplace_back(100, 4 * i);
      }
      stencil::Probes<Acoustic::Cell> probes(places);
      if (count > 0) options.probes = &probes;
      return seconds_to_run(session, stencil::fields(wave).reading(speed), Acoustic(), options);
    });
  }
}

void solid_rates() {
  for (const auto& [job, extent] : {std::pair("heat, 384^3", stencil::Extent3D{384, 384, 384}),
                                    std::pair("heat, 128^3", stencil::Extent3D{128, 128, 128}),
                                    std::pair("heat, 2048x256x96", stencil::Extent3D{2048, 256, 96})}) {
    const Index steps = Index{64} * 384 * 384 * 384 / extent.cells();
    print_rates(job, extent.cells() * steps, [steps, extent = extent](runtime::Session& session) {
      stencil::Field3D<double> field(
          extent, [](Index layer, Index row, Index column) { return texture(row + 7 * layer, column); },
          session.ranks());
      return seconds_to_run(session, field, SolidHeat(), stencil::Options3D<double>{.steps = steps});
    });
  }
}

void job_rates() {
  fmt::print("stencil-jobs: G updates a second\n  {:<44} {:>11} {:>11}\n", "", "one worker", "two workers");
  heat_rates();
  gray_scott_rates();
  acoustic_rates();
  solid_rates();
}

}  // namespace

std::vector<Group> stencil_job_groups() { return {{"stencil-jobs", job_rates}}; }

}  // namespace scree::bench
