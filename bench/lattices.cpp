// The other sandpiles, on one worker.
#include <fmt/format.h>

#include <utility>

#include "bench/groups.hpp"
#include "scree/runtime/stopwatch.hpp"
#include "scree/sandpile.hpp"

namespace scree::bench {
namespace {

using sandpile::Domain;
using sandpile::HeadStart;

double seconds_of(const std::function<void(runtime::Session&)>& job) {
  return best_seconds(1, [&](runtime::Session& session) {
    const runtime::Stopwatch stopwatch;
    job(session);
    return stopwatch.seconds();
  });
}

// What anyone would write first: sweeps in place, inside a ring that swallows its sand. Returns the grains
// left.
template <LatticeKind kKind>
std::uint64_t plain_loop_on(Index side, unsigned fill) {
  constexpr const LatticeDescription& kLattice = description_of(kKind);
  const Index pitch = side + 2;
  const Index layers = kKind == LatticeKind::cubic ? side : 1;
  std::vector<unsigned> grid(pitch * pitch * (layers + 2), fill);
  std::uint64_t grains = 0;
  for (bool changed = true; std::exchange(changed, false);) {
    grains = 0;
    for (Index row = 0; row < side * layers; ++row) {
      unsigned* cells = &grid[((row / side + 1) * pitch + row % side + 1) * pitch + 1];
      for (Index column = 0; column < side; ++column) {
        grains += cells[column];
        const unsigned falling = cells[column] / kLattice.degree;
        if (falling == 0) continue;
        cells[column] %= kLattice.degree;
        for (int side_of_cell = 0; side_of_cell < kLattice.degree; ++side_of_cell) {
          const auto [down, right, deeper] = kLattice.offsets[(row + column) % 2][side_of_cell];
          cells[(deeper * pitch + down) * pitch + column + right] += falling;
        }
        changed = true;
      }
    }
  }
  return grains;
}

template <LatticeKind kKind>
void compare_toppling(Index side) {
  const Connectivity joined{kKind, {}, kKind == LatticeKind::cubic ? side : 1};
  const Extent cells{side, side * joined.layers};
  const unsigned fill = joined.degree();
  std::uint64_t expected = 0;
  const double plain =
      seconds_of([&](runtime::Session& /*session*/) { expected = plain_loop_on<kKind>(side, fill); });
  const double own = seconds_of([&](runtime::Session& session) {
    const sandpile::Options options{.head_start = HeadStart::never, .domain = Domain().joined(joined)};
    if (sandpile::stabilise(session, sandpile::filled_start(cells, fill), options).grains != expected)
      throw std::runtime_error("The result differs from the plain loop's.");
  });
  fmt::print("  {:<11} {:<9} {:7.3f} {:7.3f} {:6.1f}x\n", description_of(kKind).name,
             size_in_words(cells, joined), plain, own, plain / own);
}

double identity_seconds(Index side, const Domain& domain, HeadStart head_start = HeadStart::where_it_pays) {
  return seconds_of([&](runtime::Session& session) {
    sandpile::identity(session, {side, side}, {.head_start = head_start, .domain = domain});
  });
}

void other_sandpiles() {
  fmt::print(
      "lattices: as many grains as neighbours on every cell, in seconds: a plain loop, and toppling with no "
      "head start\n");
  compare_toppling<LatticeKind::triangular>(256);
  compare_toppling<LatticeKind::honeycomb>(256);
  compare_toppling<LatticeKind::moore>(256);
  compare_toppling<LatticeKind::cubic>(64);

  fmt::print("identities, in seconds, and beside the first of their size\n");
  const auto print = [](const char* job, double seconds, double first) {
    fmt::print("  {:<40} {:7.3f} {:6.2f}x\n", job, seconds, seconds / first);
  };
  const Domain cylinder = Domain().joined({.periodic = {.x = true}});
  const double square = identity_seconds(2048, {});
  print("2048, square", square, square);
  print("2048, cylinder", identity_seconds(2048, cylinder), square);
  print("2048, cylinder with a sink", identity_seconds(2048, cylinder.with_sinks({2048, 2048}, {{700, 0}})),
        square);
  const Domain triangular = Domain().joined({LatticeKind::triangular});
  const double guessed = identity_seconds(1024, triangular);
  print("1024, triangular", guessed, guessed);
  print("1024, triangular, with no head start", identity_seconds(1024, triangular, HeadStart::never),
        guessed);
}

}  // namespace

std::vector<Group> lattice_groups() { return {{"lattices", other_sandpiles}}; }

}  // namespace scree::bench
