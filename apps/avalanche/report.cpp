#include "apps/avalanche/report.hpp"

#include <fmt/ranges.h>

#include "apps/common/digest.hpp"
#include "apps/common/json_report.hpp"

namespace scree::apps {
namespace {

using avalanche::Estimate;
using avalanche::kQuantities;

double topplings_made(const avalanche::Result& result) {
  return static_cast<double>(result.statistics.total.topplings - result.resumed_topplings +
                             result.warm_up_topplings);
}

void add(Json& json, const std::string& name, const Estimate& estimate) {
  json[name] = estimate.value;
  json[name + "_error"] = or_null(estimate.error);
}

Json findings_of(const avalanche::Experiment& experiment, const avalanche::Result& result) {
  const avalanche::Statistics& statistics = result.statistics;
  Json json;
  json["width"] = experiment.cells.width;
  json["height"] = experiment.cells.height;
  json["drops"] = experiment.drops;
  json["chains"] = experiment.chains;
  json["seed"] = experiment.seed;
  json["at"] = experiment.at
                   ? Json(coordinates_of({experiment.at->row, experiment.at->column}, experiment.graph()))
                   : Json();
  json["topplings"] = statistics.total.topplings;
  for (std::size_t i = 0; i < kQuantities.size(); ++i)
    add(json, fmt::format("mean_{}", kQuantities[i].name), statistics.means[i]);
  add(json, "density", statistics.density);
  for (int height = 0; height < experiment.stable_heights(); ++height) {
    const Estimate& probability = statistics.probability_of(height);
    json["height_probabilities"].push_back(probability.value);
    json["height_probabilities_error"].push_back(or_null(probability.error));
  }
  const auto& [number, site, avalanche] = result.largest;
  const LatticeGraph graph = experiment.graph();
  json["largest"] = {{"drop", number}, {"row", site.row % graph.y.length}, {"column", site.column}};
  if (graph.is_solid()) json["largest"]["layer"] = site.row / graph.y.length;
  for (const auto& [name, member] : kQuantities) json["largest"][name] = avalanche.*member;
  return json;
}

void print_line(const std::string& name, const Estimate& estimate) {
  fmt::print("{:<15} {:.6g}{}\n", name, estimate.value,
             estimate.error ? fmt::format(" +- {:.2g}", *estimate.error) : "");
}

void print_words(const avalanche::Experiment& experiment, const avalanche::Result& result, double seconds) {
  const avalanche::Statistics& statistics = result.statistics;
  for (std::size_t i = 0; i < kQuantities.size(); ++i)
    print_line(fmt::format("mean {}", kQuantities[i].name), statistics.means[i]);
  print_line("density", statistics.density);
  for (int height = 0; height < experiment.stable_heights(); ++height)
    print_line(fmt::format("height {}", height), statistics.probability_of(height));
  const auto& [number, site, avalanche] = result.largest;
  fmt::print("largest: drop {} at {}, with topplings {}, area {}, duration {} and loss {}\n", number,
             fmt::join(coordinates_of({site.row, site.column}, experiment.graph()), ","), avalanche.topplings,
             avalanche.area, avalanche.duration, avalanche.loss);
  if (result.warm_up_drops > 0)
    fmt::print("warm-up: {} drops left out, at most {} on a chain\n", result.warm_up_drops,
               result.longest_warm_up);
  fmt::print("{:.3g} topplings in {:.3f} s: {:.1f} M a second\n", topplings_made(result), seconds,
             topplings_made(result) / seconds / 1e6);
}

}  // namespace

void print_report(const AvalanchesRequest& request, const runtime::Session& session,
                  const avalanche::Result& result, double seconds) {
  if (!request.shared.json) return print_words(request.experiment, result, seconds);
  Json json = findings_of(request.experiment, result);
  json["model"] = name_of(request.experiment.model);
  request.lattice.add_to(json, request.experiment.cells, request.experiment.connectivity.layers);
  json["warm_up_drops"] = result.warm_up_drops;
  json["longest_warm_up"] = result.longest_warm_up;
  add_run(json, session, {1, session.ranks().count()}, seconds);
  json["topplings_per_second"] = topplings_made(result) / seconds;
  fmt::print("{}\n", one_line(json));
}

RunSummary summary_of(const AvalanchesRequest& request, const avalanche::Result& result) {
  const avalanche::Experiment& experiment = request.experiment;
  return {.kernel = kAvalanchesProgram,
          .size = experiment.connectivity.is_solid()
                      ? size_in_words(experiment.cells, experiment.connectivity)
                      : size_text(experiment.cells),
          .start = start_of(request),
          .tiling = "bits",
          .tile = experiment.cells,
          .iterations = experiment.drops,
          .updates = topplings_made(result),
          .result = digest_of_text(one_line(findings_of(experiment, result)))};
}

}  // namespace scree::apps
