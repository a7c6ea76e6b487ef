#include "scree/percolation.hpp"
#include "scree/percolation/journal.hpp"

namespace scree::percolation {

Result run(runtime::Session& session, const Problem& problem, const Options& options) {
  Journal journal(options.watch);
  Result result;
  Model model = problem.model;
  for (const double p : problem.sweep.empty() ? std::vector{model.p} : problem.sweep) {
    model.p = p;
    Lattice lattice(problem.width, problem.replicas, problem.start, session.ranks());
    const auto progress = [&](Index row) {
      if (options.progress) options.progress(std::ssize(result.lattices), row);
    };
    result.lattices.push_back(
        {p, journal.follow(session, lattice, model, problem.rows, options.settings, progress)});
  }
  journal.close();
  return result;
}

}  // namespace scree::percolation
