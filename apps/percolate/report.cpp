#include "apps/percolate/report.hpp"

#include <fmt/format.h>
#include <cmath>

#include "apps/common/digest.hpp"
#include "apps/common/json_report.hpp"
#include "scree/io/output_file.hpp"

namespace scree::apps {
namespace {

using percolation::Estimate;

std::string as_cells(const std::optional<Estimate>& estimate) {
  if (!estimate) return ",";
  return fmt::format("{},{}", estimate->value,
                     estimate->error ? fmt::format("{:.4g}", *estimate->error) : "");
}

std::string in_words(const Estimate& estimate) {
  if (estimate.error.value_or(0) == 0) return fmt::format("{:.6g}", estimate.value);
  const int decimals = std::max(0, 1 - static_cast<int>(std::floor(std::log10(*estimate.error))));
  return fmt::format("{0:.{2}f} +- {1:.{2}f}", estimate.value, *estimate.error, decimals);
}

void add(Json& json, const std::string& name, const std::optional<Estimate>& estimate) {
  json[name] = estimate ? Json(estimate->value) : Json();
  json[name + "_error"] = estimate ? or_null(estimate->error) : Json();
}

Json last_row(const PercolationRun& run) {
  const percolation::Observation& last = run.history.observations.back();
  Json json;
  json["p"] = run.p;
  add(json, "density", last.density);
  add(json, "survival", last.survival);
  add(json, "spread", last.spread);
  return json;
}

Index lines_of(const PercolationRequest& request) {
  return divide_up(request.replicas, percolation::Ring(request.width).replicas_in_line());
}

Extent rank_grid_of(const PercolationRequest& request, Index lines, const runtime::Session& session) {
  return (request.torus_lines ? percolation::rank_grid_of_tori : percolation::rank_grid_of)(lines,
                                                                                            session.ranks());
}

Json model_of(const PercolationRequest& request) {
  Json json;
  json["model"] = percolation::name_of(request.model.kind);
  json["p2"] = or_null(request.model.p2);
  json["seed"] = request.model.seed;
  json["dimensions"] = request.torus_lines ? "2+1" : "1+1";
  return json;
}

void print_json(Json json, const runtime::Session& session, Extent rank_grid, double updates,
                double seconds) {
  add_run(json, session, rank_grid, seconds);
  json["updates"] = updates;
  json["updates_per_second"] = updates / seconds;
  fmt::print("{}\n", one_line(json));
}

void print_speed(double updates, double seconds) {
  fmt::print("{:.3g} site updates in {:.3f} s: {:.3g} G a second\n", updates, seconds,
             updates / seconds / 1e9);
}

}  // namespace

void write_table(const std::filesystem::path& path, std::span<const PercolationRun> runs) {
  io::OutputFile file(path);
  file.write("time,density,density_error,survival,survival_error,spread,spread_error,p\n");
  for (const PercolationRun& run : runs) {
    for (const auto& [row, density, survival, spread] : run.history.observations) {
      file.write(fmt::format("{},{},{},{},{}\n", row, as_cells(density), as_cells(survival), as_cells(spread),
                             run.p));
    }
  }
  file.commit();
}

void print_report(const PercolationRequest& request, const runtime::Session& session,
                  std::span<const PercolationRun> runs, double seconds) {
  double updates = 0;
  for (const PercolationRun& run : runs) updates += run.history.updates;
  if (!request.shared.json) {
    for (const PercolationRun& run : runs) {
      const auto& [row, density, survival, spread] = run.history.observations.back();
      fmt::print("p {}, row {}: density {}, survival {}{}\n", run.p, row, in_words(density),
                 in_words(survival), spread ? ", spread " + in_words(*spread) : "");
    }
    return print_speed(updates, seconds);
  }
  Json json = model_of(request);
  json["width"] = request.width;
  json["torus"] = request.torus_lines ? Json{request.width, *request.torus_lines} : Json();
  json["height"] = request.height;
  json["replicas"] = request.replicas;
  json["start"] = request.start == percolation::Start::full ? "full" : "single";
  if (request.sweep.empty()) {
    json.update(last_row(runs.front()));
  } else {
    for (const PercolationRun& run : runs) json["sweep"].push_back(last_row(run));
  }
  print_json(json, session, rank_grid_of(request, lines_of(request), session), updates, seconds);
}

void print_report(const PercolationRequest& request, const runtime::Session& session,
                  const percolation::CriticalPoint& found, double seconds) {
  if (!request.shared.json) {
    fmt::print("p_c   {}\ndelta {}\ntheta {}\n", in_words(found.p_c), in_words(found.delta),
               in_words(found.theta));
    return print_speed(found.updates, seconds);
  }
  Json json = model_of(request);
  json["effort"] = request.effort;
  json["height"] = found.height;
  add(json, "p_c", found.p_c);
  add(json, "delta", found.delta);
  add(json, "theta", found.theta);
  // The search has so many replicas that no ring is cut.
  print_json(json, session, rank_grid_of(request, INT64_MAX, session), found.updates, seconds);
}

RunSummary summary_of(const PercolationRequest& request, const runtime::Session& session,
                      std::span<const PercolationRun> runs) {
  const percolation::Ring ring(request.width);
  const engine::Plan plan = percolation::make_plan(ring, lines_of(request), request.settings, session,
                                                   request.model, request.height, request.torus_lines);
  double updates = 0;
  std::string last_rows;
  for (const PercolationRun& run : runs) {
    updates += run.history.updates;
    last_rows += one_line(last_row(run));
  }
  return {.kernel = kPercolationProgram,
          .size = width_of(request),
          .start = request.start == percolation::Start::full ? "full" : "single",
          .tiling = percolation::name_of(request.model.kind),
          .tile = request.torus_lines
                      ? Extent{plan.tile.width / ring.words() * ring.replicas_in_line() * ring.width(),
                               plan.tile.height}
                      : Extent{plan.tile.width * percolation::kWordBits,
                               plan.tile.height * ring.replicas_in_line()},
          .depth = plan.depth,
          .iterations = request.height,
          .updates = updates,
          .result = digest_of_text(last_rows)};
}

RunSummary summary_of(const PercolationRequest& request, const percolation::CriticalPoint& found) {
  return {.kernel = kPercolationProgram,
          .size = "unbounded",
          .start = request.torus_lines ? "--find-critical --width " + width_of(request) : "--find-critical",
          .tiling = percolation::name_of(request.model.kind),
          .iterations = found.height,
          .updates = found.updates,
          .result = digest_of_text(as_cells(found.p_c))};
}

}  // namespace scree::apps
