#include <fmt/format.h>

#include "bench/groups.hpp"
#include "bench/stencil_rules.hpp"
#include "scree/runtime/stopwatch.hpp"
#include "scree/stencil.hpp"

namespace scree::bench {
namespace {

// What -O3 -march=native makes of the obvious loop, fused multiply-adds included.
#if defined(__x86_64__) && !defined(__clang__)
__attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"), optimize("O3", "fp-contract=fast")))
#elif defined(__x86_64__)
__attribute__((target_clones("avx512f", "avx2", "default")))
#endif
void step_heat_plainly(const double* __restrict old, double* __restrict next, Index size, double rate) {
  const Index pitch = size + 2;
  for (Index row = 1; row <= size; ++row) {
    for (Index i = row * pitch + 1; i <= row * pitch + size; ++i)
      next[i] = old[i] + rate * (old[i - pitch] + old[i + pitch] + old[i - 1] + old[i + 1] - 4 * old[i]);
  }
}

double plain_heat_seconds(Index size, Index steps) {
  Grid<double> old({size + 2, size + 2});
  Grid<double> next({size + 2, size + 2});
  for (Index row = 0; row < size; ++row) {
    for (Index column = 0; column < size; ++column)
      old.view()(row + 1, column + 1) = next.view()(row + 1, column + 1) = texture(row, column);
  }
  return best_seconds(1, [&](runtime::Session& /*session*/) {
    const runtime::Stopwatch stopwatch;
    for (Index step = 0; step < steps; ++step, std::swap(old, next))
      step_heat_plainly(old.view().row(0), next.view().row(0), size, Heat().rate);
    return stopwatch.seconds();
  });
}

double library_heat_seconds(Index size, Index steps, Index workers) {
  return best_seconds(workers, [&](runtime::Session& session) {
    stencil::Field<double> field({size, size}, texture, session.ranks());
    const runtime::Stopwatch stopwatch;
    stencil::run(session, field, Heat(), {.steps = steps});
    return stopwatch.seconds();
  });
}

void heat_sizes() {
  fmt::print("stencil: heat in doubles, in G updates a second\n");
  fmt::print("  {:>4} {:>10} {:>10} {:>6} {:>12}\n", "N", "plain loop", "one worker", "ratio", "two workers");
  for (const Index size : {256, 1024, 4096}) {
    const Index steps = (Index{1} << 31) / (size * size);
    const double giga_updates = static_cast<double>(steps * size * size) / 1e9;
    const double plain = plain_heat_seconds(size, steps);
    const double one = library_heat_seconds(size, steps, 1);
    fmt::print("  {:4} {:10.2f} {:10.2f} {:6.1f} {:12.2f}\n", size, giga_updates / plain, giga_updates / one,
               plain / one, giga_updates / library_heat_seconds(size, steps, 2));
  }
}

void single_steps() {
  constexpr Index kSize = 256;
  constexpr Index kCalls = 10000;
  const auto seconds_of = [](bool by_simulation) {
    return best_seconds(2, [&](runtime::Session& session) {
      stencil::Field<double> field({kSize, kSize}, texture, session.ranks());
      stencil::Simulation simulation(session, field, Heat());
      const runtime::Stopwatch stopwatch;
      for (Index call = 0; call < kCalls; ++call)
        by_simulation ? simulation.advance(1) : stencil::run(session, field, Heat(), {.steps = 1});
      return stopwatch.seconds();
    });
  };
  const double plain = plain_heat_seconds(kSize, kCalls);
  fmt::print("steps: {} calls of one step of heat at N = {}\n  {:<20} {:.3f} s\n", kCalls, kSize,
             "plain loop", plain);
  for (const bool by_simulation : {true, false}) {
    const double seconds = seconds_of(by_simulation);
    fmt::print("  {:<20} {:.3f} s, {:.2f} times as long\n", by_simulation ? "Simulation::advance" : "run",
               seconds, seconds / plain);
  }
}

}  // namespace

std::vector<Group> stencil_groups() { return {{"stencil", heat_sizes}, {"steps", single_steps}}; }

}  // namespace scree::bench
