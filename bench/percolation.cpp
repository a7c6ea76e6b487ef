#include <fmt/format.h>

#include "bench/groups.hpp"
#include "scree/percolation/simulation.hpp"
#include "scree/runtime/stopwatch.hpp"

namespace scree::bench {
namespace {

using percolation::Kind;

struct Case {
  Kind kind;
  double p;
  Index width;
  Index replicas;
  std::optional<Index> torus_lines = {};
};

double billions_a_second(const Case& each, Index workers) {
  constexpr Index kUpdates = Index{1} << 33;
  const percolation::Model model{each.kind, each.p};
  double updates = 0;
  const double seconds = best_seconds(workers, [&](runtime::Session& session) {
    const runtime::Stopwatch stopwatch;
    percolation::Lattice lattice(each.width, each.torus_lines, each.replicas, percolation::Start::full);
    updates =
        percolation::advance_to(session, lattice, model, kUpdates / (lattice.sites_in_row() * each.replicas));
    return stopwatch.seconds();
  });
  return updates / seconds / 1e9;
}

void lattices() {
  fmt::print("percolation: from a full row, in G site updates a second on one worker and on two\n");
  for (const Case& each : {Case{Kind::site, 0.71, 16384, 1},
                           {Kind::site, 0.71, 10000000, 1},
                           {Kind::site, 0.751, 1024, 1024},
                           {Kind::site, 0.75, 1024, 1024},
                           {Kind::site, 0.99, 15, 100000},
                           {Kind::bond, 0.65, 16384, 1},
                           {Kind::site, 0.351, 512, 1, 512},
                           {Kind::site, 0.351, 4096, 1, 4096},
                           {Kind::site, 0.351, 64, 256, 64},
                           {Kind::bond, 0.291, 512, 1, 512},
                           {Kind::bond, 0.291, 4096, 1, 4096}}) {
    fmt::print(
        "  {} p {:<5} width {:<9} replicas {:<6} {:6.1f} {:6.1f}\n", percolation::name_of(each.kind), each.p,
        each.torus_lines ? fmt::format("{}x{}", each.width, *each.torus_lines) : std::to_string(each.width),
        each.replicas, billions_a_second(each, 1), billions_a_second(each, 2));
  }
}

}  // namespace

std::vector<Group> percolation_groups() { return {{"percolation", lattices}}; }

}  // namespace scree::bench
