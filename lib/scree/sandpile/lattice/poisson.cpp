#include "scree/sandpile/lattice/poisson.hpp"

#include <cmath>
#include <utility>

#include "scree/sandpile/lattice/multigrid.hpp"

namespace scree::sandpile::lattice {
namespace {

struct Product {
  double sum = 0;
  double largest = 0;  // of the second factors

  Product& operator+=(const Product& other) {
    sum += other.sum;
    largest = std::max(largest, other.largest);
    return *this;
  }
};

// Several sums at once, since each must wait for its last addition.
template <class Value>
Product product_of(std::span<const double> first, const Value* second) {
  constexpr std::size_t kAtOnce = 8;
  std::array<Product, kAtOnce> parts{};
  const auto add = [&](std::size_t at, Product& part) {
    part += {first[at] * second[at], std::abs(second[at])};
  };
  std::size_t done = 0;
  for (; done + kAtOnce <= first.size(); done += kAtOnce) {
    for (std::size_t i = 0; i < kAtOnce; ++i) add(done + i, parts[i]);
  }
  for (; done < first.size(); ++done) add(done, parts[0]);
  for (std::size_t i = 1; i < kAtOnce; ++i) parts[0] += parts[i];
  return parts[0];
}

// Adds up `of_row(row, room)` on all ranks.
template <class OfRow>
Product over_rows(runtime::Session& session, const std::string& name, const Field<double>& grid,
                  const OfRow& of_row) {
  const Rect block = grid.block();
  std::vector<Product> rows(block.height());
  for_each_row<double>(session, name, grid,
                       [&](Index row, std::span<double> room) { rows[row - block.top] = of_row(row, room); });
  Product total;
  for (const Product& row : rows) total += row;
  return session.ranks().sum(total);
}

}  // namespace

Field<double> solve_poisson(runtime::Session& session, const Domain& domain, Field<double> load,
                            double tolerance) {
  const Extent cells = load.extent();
  const LatticeGraph graph = domain.graph(cells);
  const std::vector<Bond> bonds = bonds_of(graph);
  Multigrid cycle(session, domain, cells);
  Field<double> solution = make_field<double>(session, cells);
  const Field<double> direction = make_field<double>(session, cells);
  const Field<double> outflow = make_field<double>(session, cells);  // of the direction
  // On sinks it holds anything, since all that it meets there is 0.
  const View<double> residual = load.view();
  const auto hand_to_cycle = [&](Index row) {
    std::copy_n(residual.row(row), cells.width, cycle.load().row(row));
  };
  for_each_row<double>(session, "lattice_load_cycle", load,
                       [&](Index row, auto /*room*/) { hand_to_cycle(row); });

  // Callers check the result, so a domain that defeats the cycle costs only time.
  constexpr Index kMostIterations = 200;
  constexpr double kPrecision = 1e-13;
  double last_product = HUGE_VAL;
  for (Index iteration = 1;; ++iteration) {
    cycle.run();
    const View<float> error = cycle.solution();
    const Product estimate = over_rows(session, "lattice_estimate", load, [&](Index row, auto room) {
      return product_of({residual.row(row), room.size()}, error.row(row));
    });
    if (!(estimate.sum > 0)) return solution;
    if (iteration == 1) tolerance = std::max(tolerance, kPrecision * estimate.largest);

    const double kept_share = estimate.sum / std::exchange(last_product, estimate.sum);
    for_each_row<double>(session, "lattice_turn", load, [&](Index row, auto /*room*/) {
      double* along = direction.view().row(row);
      std::transform(along, along + cells.width, error.row(row), along,
                     [kept_share](double old, double fresh) { return fresh + kept_share * old; });
    });
    const NeighbourSums<double> neighbours(graph, bonds, direction, direction);
    const Product curvature =
        over_rows(session, "lattice_curvature", load, [&](Index row, std::span<double> sums) {
          neighbours.of_row(row, sums);
          const double* along = direction.view().row(row);
          double* flow = outflow.view().row(row);
          std::transform(
              along, along + cells.width, sums.begin(), flow,
              [degree = graph.degree()](double own, double round) { return degree * own - round; });
          return product_of({flow, sums.size()}, along);
        });
    const double step = estimate.sum / curvature.sum;
    for_each_row<double>(session, "lattice_step", load, [&](Index row, auto /*room*/) {
      const auto add = [&](double* to, const double* from, double times) {
        std::transform(to, to + cells.width, from, to,
                       [times](double own, double more) { return own + times * more; });
      };
      add(solution.view().row(row), direction.view().row(row), step);
      add(residual.row(row), outflow.view().row(row), -step);
      hand_to_cycle(row);
    });
    // What a step leaves is usually less than a quarter of it.
    if (std::max(estimate.largest, step * curvature.largest) < 4 * tolerance || iteration == kMostIterations)
      return solution;
  }
}

}  // namespace scree::sandpile::lattice
