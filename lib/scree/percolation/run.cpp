#include "scree/percolation.hpp"
#include "scree/percolation/journal.hpp"

namespace scree::percolation {
namespace {

bool is_faster_alone(const runtime::Session& session, const Problem& problem, const Options& options) {
  constexpr double kSitesASecond = 1e10;
  constexpr double kMessagesToObserve = 16;
  constexpr double kRowsInMessage = 32;
  const auto& [tile_width, tile_height, depth] = options.settings;
  if (problem.rows.empty() || !options.watch.empty() || tile_width || tile_height || depth) return false;
  const auto rows = static_cast<double>(problem.rows.back());
  const double sites = static_cast<double>(problem.width) *
                       static_cast<double>(problem.torus_lines.value_or(1)) *
                       static_cast<double>(problem.replicas);
  // Only rings that are cut between ranks send edges.
  const double for_edges = problem.replicas < session.ranks().count() ? rows / kRowsInMessage : 0;
  return sites < 1e9 && session.is_faster_alone(
                            sites * rows / kSitesASecond,
                            kMessagesToObserve * static_cast<double>(problem.rows.size() + 1) + for_edges);
}

std::vector<std::uint64_t> room_for_counts(const runtime::Ranks& ranks, const Problem& problem,
                                           const Options& options) {
  if (!problem.counts_every_row || problem.rows.empty()) return {};
  if (options.watch.checkpointer() != nullptr)
    throw InputError("A checkpoint doesn't hold the density of every row; observe the rows instead.");
  const Index last = std::max<Index>(problem.rows.back(), 0);
  check_height(last);
  ranks.require_memory(2.0 * sizeof(double) * static_cast<double>(last) * static_cast<double>(ranks.count()),
                       "The density of every row");
  return std::vector<std::uint64_t>(last + 1);
}

std::vector<double> densities_of(const Lattice& lattice) {
  if (lattice.wet_sites.empty()) return {};
  lattice.ranks().reduce(lattice.wet_sites, runtime::Reduction::sum);
  const auto sites = static_cast<double>(lattice.sites_in_row());
  std::vector<double> densities(lattice.wet_sites.size());
  std::ranges::transform(lattice.wet_sites, densities.begin(), [&](std::uint64_t wet) {
    return static_cast<double>(wet) / static_cast<double>(lattice.replicas()) / sites;
  });
  densities[0] = lattice.start() == Start::full ? 1 : 1 / sites;
  return densities;
}

}  // namespace

Result run(runtime::Session& session, const Problem& problem, const Options& options) {
  std::optional<runtime::Session::Alone> alone;
  if (is_faster_alone(session, problem, options)) alone.emplace(session);
  Journal journal(options.watch);
  Result result;
  Model model = problem.model;
  for (const double p : problem.sweep.empty() ? std::vector{model.p} : problem.sweep) {
    model.p = p;
    Lattice lattice(problem.width, problem.torus_lines, problem.replicas, problem.start, session.ranks());
    std::vector<std::uint64_t> wet_sites = room_for_counts(session.ranks(), problem, options);
    lattice.wet_sites = wet_sites;
    const auto progress = [&](Index row) {
      if (options.progress) options.progress(std::ssize(result.lattices), row);
    };
    result.lattices.push_back(
        {p, journal.follow(session, lattice, model, problem.rows, options.settings, progress),
         densities_of(lattice)});
  }
  journal.close();
  return result;
}

}  // namespace scree::percolation
