// The Laplacian's system is solved modulo many primes, a task each, and the Chinese remainder theorem joins
// the answers.
#include "scree/sandpile/order.hpp"

#include <fmt/format.h>
#include <gmpxx.h>

#include <cmath>
#include <map>

#include "codelets/lattice/modular.hpp"
#include "scree/geometry/error.hpp"
#include "scree/runtime/tasks.hpp"
#include "scree/sandpile/group.hpp"
#include "scree/sandpile/lattice/field.hpp"

namespace scree::sandpile {
namespace {

static_assert(kMostCellsForOrder <= kMostUnknowns);

using Place = std::array<Index, 2>;

// The longest axis changes slowest, which keeps neighbours close in the list.
std::vector<Place> live_cells(const LatticeGraph& graph, const Domain& domain) {
  std::vector<Place> cells;
  for (Index row = 0; row < graph.cells().height; ++row) {
    domain.sinks(Rect::of(graph.cells())).for_each_live_run(row, [&](Index left, Index right) {
      for (Index column = left; column < right; ++column) cells.push_back({row, column});
    });
  }
  const Index longest = std::max({graph.x.length, graph.y.length, graph.z.length});
  if (longest > graph.z.length) {
    std::ranges::stable_sort(
        cells, {}, [&](Place cell) { return longest == graph.y.length ? cell[0] % longest : cell[1]; });
  }
  return cells;
}

Skyline laplacian_of(const LatticeGraph& graph, const std::vector<Place>& cells) {
  std::map<Place, Index> numbers;
  Skyline matrix;
  for (const Place cell : cells) {
    const Index own = numbers[cell] = std::ssize(matrix);
    std::vector<std::int8_t> backwards{static_cast<std::int8_t>(graph.degree())};
    graph.for_each_neighbour(cell[0], cell[1], [&](Index row, Index column) {
      const auto earlier = numbers.find({row, column});
      if (earlier == numbers.end()) return;
      backwards.resize(std::max(std::ssize(backwards), own - earlier->second + 1));
      --backwards[own - earlier->second];
    });
    matrix.emplace_back(backwards.rbegin(), backwards.rend());
  }
  return matrix;
}

// A row for each prime: the adjugate times `values`, and then the determinant. Every rank gets them all.
engine::DistributedGridOf<std::uint64_t> solve_for_primes(runtime::Session& session, const Skyline& matrix,
                                                          std::span<const std::uint64_t> values,
                                                          std::span<const std::uint64_t> primes) {
  const auto shared =
      lattice::make_field<std::uint64_t>(session, {std::ssize(values) + 1, std::ssize(primes)});
  shared.for_each_block([&](Rect block) {
    runtime::Codelet& codelet =
        session.codelet("sandpile_order", {.drivers = session.cpu_workers() == 0 && session.workers() > 1});
    runtime::TaskGroup group(session);
    for (Index prime = block.top; prime < block.bottom; ++prime) {
      const auto solve = [&, row = shared.view().row(prime), prime](auto /*views*/, Index /*worker*/) {
        std::ranges::copy(values, row);
        row[values.size()] = solve_modulo(matrix, {row, values.size()}, primes[prime]);
      };
      group.submit(codelet, {.accesses = {}, .footprint = {std::ssize(values)}, .body = solve, .then = {}});
    }
    group.wait();
  });
  engine::DistributedGridOf<std::uint64_t> whole(shared.extent());
  whole.copy_from(shared);
  return whole;
}

// The adjugate times `values`, none of it negative, and then the determinant.
std::vector<mpz_class> solve_exactly(runtime::Session& session, const LatticeGraph& graph,
                                     const std::vector<Place>& cells, std::span<const std::uint64_t> values) {
  const Skyline matrix = laplacian_of(graph, cells);
  // The determinant is at most the product of the diagonal, and an entry of the inverse at most the number of
  // cells.
  const auto size = static_cast<double>(cells.size());
  const double bits = size * std::log2(graph.degree()) + 2 * std::log2(size + 1) + 65;
  std::vector<mpz_class> solution(values.size() + 1);
  mpz_class prime = mpz_class(1) << (kPrimeBits - 1);
  mpz_class product = 1;
  const auto missing_bits = [&] {
    return bits - static_cast<double>(mpz_sizeinbase(product.get_mpz_t(), 2));
  };
  while (missing_bits() >= 0) {
    std::vector<std::uint64_t> primes(1 + static_cast<std::size_t>(missing_bits() / (kPrimeBits - 1)));
    for (std::uint64_t& next : primes) {
      mpz_nextprime(prime.get_mpz_t(), prime.get_mpz_t());
      next = prime.get_ui();
    }
    const auto answers = solve_for_primes(session, matrix, values, primes);
    for (Index row = 0; row < std::ssize(primes); ++row) {
      const std::uint64_t* residues = answers.view().row(row);
      if (residues[values.size()] == 0) continue;
      const mpz_class modulus = primes[row];
      mpz_class inverse;
      mpz_invert(inverse.get_mpz_t(), product.get_mpz_t(), modulus.get_mpz_t());
      for (std::size_t i = 0; i < solution.size(); ++i)
        solution[i] += product * ((modulus + residues[i] - solution[i] % modulus) * inverse % modulus);
      product *= modulus;
    }
  }
  return solution;
}

}  // namespace

void check_has_order(Extent cells, const Domain& domain) {
  check_extent(cells);
  domain.check_fits(cells);
  check_has_group(domain);
  Index live = 0;
  for (Index row = 0; row < cells.height && live <= kMostCellsForOrder; ++row)
    domain.sinks(Rect::of(cells)).for_each_live_run(row, [&](Index left, Index right) {
      live += right - left;
    });
  if (live > kMostCellsForOrder) {
    throw InputError(
        fmt::format("An order can be found for at most {} live cells, such as 64x64; {} has more.",
                    kMostCellsForOrder, size_in_words(cells, domain.connectivity())));
  }
}

std::string group_order(runtime::Session& session, Extent cells, const Domain& domain) {
  check_has_order(cells, domain);
  const LatticeGraph graph = domain.graph(cells);
  const std::vector<Place> live = live_cells(graph, domain);
  return solve_exactly(session, graph, live, std::vector<std::uint64_t>(live.size())).back().get_str();
}

// It is the least common denominator of the inverse Laplacian times the heights.
std::string order_of(runtime::Session& session, RawView heights, const Domain& domain) {
  check_has_order(heights.extent(), domain);
  const LatticeGraph graph = domain.graph(heights.extent());
  const std::vector<Place> live = live_cells(graph, domain);
  const engine::DistributedView grid(heights, session.ranks());
  std::vector<std::uint64_t> values;
  values.reserve(live.size());
  for (const auto [row, column] : live)
    values.push_back(grid.find(row, column) != nullptr ? height_at(heights, row, column) : 0);
  session.ranks().reduce(std::span(values), runtime::Reduction::bit_or);

  const std::vector<mpz_class> solution = solve_exactly(session, graph, live, values);
  mpz_class common = solution.back();
  for (const mpz_class& numerator : solution) common = gcd(common, numerator);
  return mpz_class(solution.back() / common).get_str();
}

}  // namespace scree::sandpile
