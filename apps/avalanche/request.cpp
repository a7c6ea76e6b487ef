#include "apps/avalanche/request.hpp"

#include <fmt/ranges.h>

#include "apps/common/numbers.hpp"
#include "scree/geometry/error.hpp"

namespace scree::apps {
namespace {

constexpr Index kDefaultDrops = 100000;

constexpr const char* kExamples =
    "  avalanches --cells 256 --drops 1e6 --output histogram.csv --output largest.png\n"
    "  avalanches --cells 101 --at 50,50 --drops 1e4 --chains 1 --log drops.csv\n"
    "  avalanches --model manna --lattice triangular --cells 128 --log drops.npy\n"
    "  avalanches --model oslo --cells 256 --drops 1e7 --output oslo-256.csv\n"
    "  avalanches --cells 64 --drops 1e9 --seed 7 --checkpoint run.ckpt --json\n";

struct Given {
  std::optional<std::string> cells, at;
  std::optional<Index> chains;
};

void settle_grid(AvalanchesRequest& request, const Given& given) {
  avalanche::Experiment& experiment = request.experiment;
  const std::string size = given.cells.value_or(request.lattice.connectivity().is_solid() ? "32" : "128");
  experiment.cells = request.lattice.take_size(size, "--cells");
  experiment.connectivity = request.lattice.connectivity();
  if (experiment.model == avalanche::Model::oslo && size.find_first_of("xX") == std::string::npos)
    experiment.cells.height = 1;
  for (const auto [row, column] : request.lattice.sinks(experiment.cells))
    experiment.sinks.push_back({row, column});
  if (!given.at) return;
  const auto [row, column] = request.lattice.place(*given.at, "--at", experiment.cells);
  experiment.at = {row, column};
}

void declare(CommandLine& line, AvalanchesRequest& request, Given& given) {
  line.add({"--model", "NAME", "btw (the default), manna or oslo"},
           [&](const std::string& name) { request.experiment.model = avalanche::model_named(name); });
  line.add({"--cells", "N|WxH|WxHxD", "The grid, in live cells (default 128); for oslo, N is a line"},
           given.cells);
  request.lattice.declare(line);
  line.add({"--drops", "N", "Grains to drop, over all chains (default 100000)"},
           [&](const std::string& text) { request.experiment.drops = parse_count(text, "--drops", 1); });
  line.add({"--seed", "S", "From 0 (the default) to 2^64 - 1"},
           [&](const std::string& text) { request.experiment.seed = parse_seed(text); });
  line.add({"--at", "ROW,COLUMN", "Drop on this cell, counted from 0 (default: at random)"}, given.at);
  line.add({"--chains", "N", "Independent piles, a task each (default: up to 64, by the drops)"},
           given.chains, 1);
  line.add({"--log", "FILE", "Write each avalanche as a row of a .csv, or a record of a .npy"},
           [&](const std::string& path) {
             check_output(path, {".csv", ".npy"});
             request.log = path;
           });
  request.shared.declare(line, {".csv", ".png"});
}

void refuse_clashes(const AvalanchesRequest& request) {
  const runtime::SessionOptions& session = request.shared.session;
  const runtime::Devices asked = session.devices.value_or(runtime::Devices{});
  refuse_if(session.accelerators_only || asked.opencl || asked.cuda,
            "Avalanches run on the CPU alone; leave out the accelerators.");
  if (!request.log) return;
  refuse_if(request.shared.checkpoints.resume_from.has_value(),
            "--log can't go with --resume: a checkpoint doesn't hold the earlier avalanches.");
}

}  // namespace

std::optional<AvalanchesRequest> parse_avalanches_request(const std::vector<std::string>& arguments) {
  CommandLine line(kAvalanchesProgram,
                   "Drops grains on a sandpile, one at a time, and measures the avalanches.\n"
                   "A .csv output holds the histograms, and a .png shows the largest avalanche.\n"
                   "It runs on the CPU, and the tile and depth flags have no effect.",
                   kExamples);
  AvalanchesRequest request;
  avalanche::Experiment& experiment = request.experiment = {{}, kDefaultDrops};
  Given given;
  declare(line, request, given);
  if (!line.parse(arguments)) return std::nullopt;

  refuse_clashes(request);
  settle_grid(request, given);
  if (request.log) request.shared.files.add("--log", Role::result, *request.log);
  keep_to_cpu(request.shared);
  experiment.chains = given.chains.value_or(avalanche::default_chains(experiment));
  avalanche::check_experiment(experiment);
  return request;
}

std::string start_of(const AvalanchesRequest& request) {
  const avalanche::Experiment& experiment = request.experiment;
  const std::optional<avalanche::Site> at = experiment.at;
  return fmt::format(
      "{}{}{}",
      at ? fmt::format("{}", fmt::join(coordinates_of({at->row, at->column}, experiment.graph()), ","))
         : "random",
      experiment.model == avalanche::Model::btw ? "" : " --model " + name_of(experiment.model),
      request.lattice.text());
}

}  // namespace scree::apps
