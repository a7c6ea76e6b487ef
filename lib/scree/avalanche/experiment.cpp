#include "scree/avalanche/experiment.hpp"

#include <fmt/format.h>

#include <set>
#include "scree/avalanche/model.hpp"
#include "scree/geometry/error.hpp"

namespace scree::avalanche {

namespace {

constexpr std::array<std::string_view, 3> kModelNames{"btw", "manna", "oslo"};

void check_on_grid(Site site, Extent cells) {
  if (Rect::of(cells).contains(site.row, site.column)) return;
  throw InputError(fmt::format("Cell {},{} is off the grid, whose rows are 0 to {} and columns 0 to {}.",
                               site.row, site.column, cells.height - 1, cells.width - 1));
}

void check_oslo(const Experiment& experiment) {
  constexpr Index kLongestLine = 32768;  // a start takes about a tenth of its cube in topplings
  if (!experiment.connectivity.is_open_square() || !experiment.sinks.empty() || experiment.cells.height != 1)
    throw InputError(
        "The oslo model is a line with open ends: it takes --cells L, and no --lattice, --periodic or "
        "--sink.");
  if (experiment.at.value_or(Site{}) != Site{})
    throw InputError("The oslo model is driven at its first site; leave out --at.");
  if (experiment.cells.width > kLongestLine)
    throw InputError(fmt::format("The oslo model can have at most {} sites; not {}.", kLongestLine,
                                 experiment.cells.width));
}

void check_graph(const Experiment& experiment) {
  experiment.connectivity.check_fits(experiment.cells);
  std::set<std::array<Index, 2>> sinks;
  for (const Site sink : experiment.sinks) {
    check_on_grid(sink, experiment.cells);
    if (sink == experiment.at) throw InputError("The grains can't be dropped on a sink.");
    sinks.insert({sink.row, sink.column});
  }
  if (std::ssize(sinks) == experiment.cells.cells()) throw InputError("Every cell is a sink.");
  if (sinks.empty() && !experiment.connectivity.has_open_side())
    throw InputError("This grid has no sink, so its sand could never come to rest; give it one with --sink.");
  if (!experiment.is_square_btw() && cells_with_ring(experiment.graph()) > kMostGraphCells)
    throw InputError("With the ring round it, this grid has more than 2^31 cells, which is the limit.");
}

}  // namespace

Model model_named(const std::string& name) {
  const auto* found = std::ranges::find(kModelNames, name);
  if (found == kModelNames.end())
    throw InputError(fmt::format("There is no model '{}'; choose btw, manna or oslo.", name));
  return static_cast<Model>(found - kModelNames.begin());
}

std::string name_of(Model model) { return std::string(kModelNames[static_cast<std::size_t>(model)]); }

void check_experiment(const Experiment& experiment) {
  constexpr Index kMostDrops = 1'000'000'000'000'000;  // so that the counts of heights fit in 63 bits
  constexpr Index kMostChains = 65536;
  const auto& [cells, drops, chains, seed, at, model, connectivity, sinks] = experiment;
  if (cells.width < 1 || cells.height < 1 || cells.width > Layout::kMostCells / cells.height) {
    throw InputError(
        fmt::format("The grid must have from 1 to 10^9 cells; not {}x{}.", cells.width, cells.height));
  }
  if (drops < 1 || drops > kMostDrops)
    throw InputError(fmt::format("There must be from 1 to 10^15 drops; not {}.", drops));
  if (chains < 1 || chains > std::min(drops, kMostChains)) {
    throw InputError(fmt::format("There must be from 1 to {} chains, and no more than drops; not {}.",
                                 kMostChains, chains));
  }
  if (at) check_on_grid(*at, cells);
  (model == Model::oslo ? check_oslo : check_graph)(experiment);
}

Index default_chains(Extent cells, Index drops) { return default_chains(Experiment{cells, drops}); }

Index default_chains(Experiment experiment) {
  constexpr Index kPileBytes = Index{1} << 30;
  experiment.chains = 1;
  check_experiment(experiment);
  // The sandpile's start costs about as much as 400 drops, and the others' far more.
  const auto [width, height] = experiment.cells;
  const Index for_start = experiment.model == Model::oslo    ? width * width
                          : experiment.model == Model::manna ? width * height
                                                             : 0;
  const Index fit = std::max<Index>(1, kPileBytes / footprint_of(experiment).pile_bytes);
  return std::min(
      {std::clamp<Index>(experiment.drops / std::max<Index>(4096, for_start), 4, 64), experiment.drops, fit});
}

std::string description_of(const Experiment& experiment) {
  const auto& [cells, drops, chains, seed, at, model, connectivity, sinks] = experiment;
  std::string text = fmt::format("avalanches, cells {}, {} drops at {}, {} chains, seed {}",
                                 size_in_words(cells, connectivity), drops,
                                 at ? fmt::format("{},{}", at->row, at->column) : "random", chains, seed);
  if (experiment.is_square_btw()) return text;
  const auto [x, y, z] = connectivity.periodic;
  text += fmt::format(", {}, {}, periodic {}{}{}", name_of(model),
                      scree::description_of(connectivity.lattice).name, x ? "x" : "-", y ? "y" : "-",
                      z ? "z" : "-");
  for (const Site sink : sinks) text += fmt::format(", sink {},{}", sink.row, sink.column);
  return text;
}

}  // namespace scree::avalanche
