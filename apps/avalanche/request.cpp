#include "apps/avalanche/request.hpp"

#include <fmt/format.h>

#include "apps/common/numbers.hpp"
#include "scree/geometry/error.hpp"

namespace scree::apps {
namespace {

constexpr Extent kDefaultCells{128, 128};
constexpr Index kDefaultDrops = 100000;

constexpr const char* kExamples =
    "  avalanches --cells 256 --drops 1e6 --output histogram.csv --output largest.png\n"
    "  avalanches --cells 101 --at 50,50 --drops 1e4 --chains 1 --log drops.csv\n"
    "  avalanches --cells 64 --drops 1e9 --seed 7 --checkpoint run.ckpt --json\n";

avalanche::Site parse_site(const std::string& text) {
  const auto comma = text.find(',');
  if (comma == std::string::npos)
    throw InputError(fmt::format("--at takes ROW,COLUMN, such as 50,50; not '{}'.", text));
  return {parse_count(text.substr(0, comma), "The row of --at"),
          parse_count(text.substr(comma + 1), "The column of --at")};
}

void declare(CommandLine& line, AvalanchesRequest& request, std::optional<Index>& chains) {
  line.add({"--cells", "N|WxH", "The grid, in live cells (default 128)"},
           [&](const std::string& text) { request.experiment.cells = parse_extent(text, "--cells", 1); });
  line.add({"--drops", "N", "Grains to drop, over all chains (default 100000)"},
           [&](const std::string& text) { request.experiment.drops = parse_count(text, "--drops", 1); });
  line.add({"--seed", "S", "From 0 (the default) to 2^64 - 1"},
           [&](const std::string& text) { request.experiment.seed = parse_seed(text); });
  line.add({"--at", "ROW,COLUMN", "Drop on this cell, counted from 0 (default: at random)"},
           [&](const std::string& text) { request.experiment.at = parse_site(text); });
  line.add({"--chains", "N", "Independent piles, a task each (default: up to 64, by the drops)"}, chains, 1);
  line.add({"--log", "FILE", "Write each avalanche as a row of a .csv"}, [&](const std::string& path) {
    check_output(path, {".csv"});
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
  avalanche::Experiment& experiment = request.experiment = {kDefaultCells, kDefaultDrops};
  std::optional<Index> chains;
  declare(line, request, chains);
  if (!line.parse(arguments)) return std::nullopt;

  refuse_clashes(request);
  if (request.log) request.shared.files.add("--log", Role::result, *request.log);
  keep_to_cpu(request.shared);
  experiment.chains = chains.value_or(avalanche::default_chains(experiment.cells, experiment.drops));
  avalanche::check_experiment(experiment);
  return request;
}

std::string sites_of(const avalanche::Experiment& experiment) {
  return experiment.at ? fmt::format("{},{}", experiment.at->row, experiment.at->column) : "random";
}

std::string problem_of(const AvalanchesRequest& request) {
  const avalanche::Experiment& experiment = request.experiment;
  return fmt::format("avalanches, cells {}x{}, {} drops at {}, {} chains, seed {}", experiment.cells.width,
                     experiment.cells.height, experiment.drops, sites_of(experiment), experiment.chains,
                     experiment.seed);
}

}  // namespace scree::apps
