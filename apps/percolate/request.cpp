#include "apps/percolate/request.hpp"

#include <fmt/format.h>

#include <cmath>

#include "apps/common/numbers.hpp"
#include "scree/geometry/error.hpp"
#include "scree/io/output_file.hpp"

namespace scree::apps {
namespace {

constexpr Index kDefaultWidth = 1024;
constexpr double kDefaultP = 0.7;

constexpr const char* kExamples =
    "  percolation -p 0.7055 --width 800 --height 600 --output rows.png\n"
    "  percolation --model bond -p 0.6447 --start single --replicas 10000 --height 1000 --output "
    "cluster.csv\n"
    "  percolation --sweep 0.68:0.76:9 --height 4096 --replicas 64\n"
    "  percolation --model dk -p 0.75 --p2 1 --start single --replicas 1e4 --height 500 --json\n"
    "  percolation -p 0.3446 --width 512x512 --height 1000 --output torus.png\n"
    "  percolation --find-critical --model bond\n";

struct Given {
  std::optional<Index> width, height, replicas;
  std::optional<double> p, effort;
  std::optional<std::string> model, start, sweep;
};

std::vector<double> parse_sweep(const std::string& text) {
  constexpr Index kMostValues = 10000;
  const auto first = text.find(':');
  const auto last = text.rfind(':');
  if (first == last)
    throw InputError(fmt::format("--sweep takes FROM:TO:COUNT, such as 0.6:0.8:21; not '{}'.", text));
  const double from = parse_real(text.substr(0, first), "--sweep");
  const double to = parse_real(text.substr(first + 1, last - first - 1), "--sweep");
  const Index count = parse_count(text.substr(last + 1), "The count of --sweep", 2);
  if (count > kMostValues) throw InputError(fmt::format("--sweep takes at most {} values.", kMostValues));
  std::vector<double> values{from};
  // Through decimals, so that 0.7 in a sweep is the 0.7 of -p.
  for (Index i = 1; i < count - 1; ++i) {
    values.push_back(parse_real(
        fmt::format("{:.15g}", std::lerp(from, to, static_cast<double>(i) / static_cast<double>(count - 1))),
        "--sweep"));
  }
  values.push_back(to);
  return values;
}

void declare(CommandLine& line, PercolationRequest& request, Given& given) {
  line.add({"--model", "NAME", "site (the default), bond, or dk for Domany-Kinzel"}, given.model);
  line.add({"-p,--p1", "P", "The probability (default 0.7); for dk, with one wet parent"}, given.p);
  line.add({"--p2", "P", "For dk: the probability with two"}, request.model.p2);
  line.add({"--width", "W|WxH", "Sites on the ring (default 1024), or on a torus, for 2+1 dimensions"},
           [&](const std::string& text) {
             const bool is_torus = text.find_first_of("xX") != std::string::npos;
             const Extent sites =
                 is_torus ? parse_extent(text, "--width", 1) : Extent{parse_count(text, "--width", 1), 1};
             given.width = sites.width;
             request.torus_lines = is_torus ? std::optional(sites.height) : std::nullopt;
           });
  line.add({"--height", "T", "Rows after the start (default: the width)"}, given.height, 1);
  line.add({"--replicas", "R", "Independent lattices (default 1)"}, given.replicas, 1);
  line.add({"--start", "NAME", "full (the default), or single for one wet site"}, given.start);
  line.add({"--seed", "S", "From 0 (the default) to 2^64 - 1"},
           [&](const std::string& text) { request.model.seed = parse_seed(text); });
  line.add({"--sweep", "FROM:TO:COUNT", "Run at this many values of p"}, given.sweep);
  line.add({"--find-critical", "", "Estimate the critical p, and the exponents delta and theta"},
           request.find_critical);
  line.add({"--effort", "N", "N times the work for --find-critical; 200 buys a digit"}, given.effort);
  request.shared.declare(line, {".csv", ".png"});
}

void refuse_clashes(const PercolationRequest& request, const Given& given) {
  refuse_if(given.p && given.sweep, "-p and --sweep both give p; use one.");
  refuse_if(given.effort && !request.find_critical, "--effort goes with --find-critical.");
  refuse_if(request.find_critical && (given.p || given.sweep || (given.width && !request.torus_lines) ||
                                      given.height || given.replicas || given.start),
            "--find-critical chooses p and the lattices itself; --effort sets how much it runs, and --width "
            "WxH asks for 2+1 dimensions.");
  refuse_if(request.find_critical && !request.shared.outputs.empty(),
            "--find-critical writes no --output; --json has its results.");
  refuse_if(request.find_critical && (request.shared.view || request.shared.frames),
            "--find-critical has no picture to show.");
  for (const auto& path : request.shared.outputs) {
    refuse_if(given.sweep && io::extension_of(path) == ".png", "A picture shows one p; use -p, not --sweep.");
  }
  if (given.start && given.start != "full" && given.start != "single") {
    throw InputError(fmt::format("There is no start '{}'; choose full or single.", *given.start));
  }
}

}  // namespace

std::string width_of(const PercolationRequest& request) {
  return request.torus_lines ? fmt::format("{}x{}", request.width, *request.torus_lines)
                             : std::to_string(request.width);
}

std::string problem_of(const PercolationRequest& request) {
  const percolation::Model& model = request.model;
  std::string text = fmt::format("{} --model {} --seed {}", kPercolationProgram,
                                 percolation::name_of(model.kind), model.seed);
  if (model.p2) text += fmt::format(" --p2 {}", *model.p2);
  if (request.find_critical && request.torus_lines) text += " --width " + width_of(request);
  if (request.find_critical) return text + fmt::format(" --find-critical --effort {}", request.effort);
  text += request.sweep.empty() ? fmt::format(" -p {}", model.p)
                                : fmt::format(" --sweep {}:{}:{}", request.sweep.front(),
                                              request.sweep.back(), request.sweep.size());
  return text + fmt::format(" --width {} --height {} --replicas {} --start {}{}", width_of(request),
                            request.height, request.replicas,
                            request.start == percolation::Start::full ? "full" : "single",
                            request.tabled ? " --output .csv" : "");
}

std::optional<PercolationRequest> parse_percolation_request(const std::vector<std::string>& arguments) {
  CommandLine line(kPercolationProgram,
                   "Runs directed percolation on a ring or a torus, and finds its critical point.",
                   kExamples);
  PercolationRequest request;
  Given given;
  declare(line, request, given);
  if (!line.parse(arguments)) return std::nullopt;

  refuse_clashes(request, given);
  request.model.kind = percolation::kind_named(given.model.value_or("site"));
  request.model.p = given.p.value_or(kDefaultP);
  if (given.sweep) request.sweep = parse_sweep(*given.sweep);
  (request.torus_lines ? percolation::torus_thresholds_of : percolation::thresholds_of)(request.model);
  for (const double p : request.sweep) percolation::thresholds_of({.p = p});
  request.width = given.width.value_or(kDefaultWidth);
  request.height = given.height.value_or(request.width);
  if (given.height) percolation::check_height(request.height);
  request.replicas = given.replicas.value_or(1);
  request.start = given.start == "single" ? percolation::Start::single : percolation::Start::full;
  for (const auto& path : request.shared.outputs)
    request.tabled = request.tabled || io::extension_of(path) == ".csv";
  request.effort = given.effort.value_or(1);
  request.shared.divide_into_tiles([&]() -> std::optional<Extent> {
    if (request.find_critical) return std::nullopt;
    return Extent{request.width, request.torus_lines.value_or(request.replicas)};
  });
  request.settings = {request.shared.tile_width(), request.shared.tile_height(), request.shared.depth};
  return request;
}

}  // namespace scree::apps
