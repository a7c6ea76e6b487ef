#include <fmt/format.h>

#include "bench/groups.hpp"
#include "scree/wave/solve.hpp"
#include "scree/wave/starts.hpp"

namespace scree::bench {
namespace {

wave::Solved fastest(const wave::Medium& medium, Index size, wave::Solver solver, Index workers) {
  const Index updates = Index{1} << (solver == wave::Solver::plain ? 29 : 31);
  wave::Solved solved;
  solved.seconds = best_seconds(workers, [&](runtime::Session& session) {
    wave::Sheet sheet({size, size}, medium.is_plate ? wave::Edges::free : wave::Edges::supported);
    wave::raise_block(sheet);
    solved =
        wave::solve(session, sheet, {.medium = medium, .steps = updates / (size * size), .solver = solver});
    return solved.seconds;
  });
  return solved;
}

void sizes(const char* title, const wave::Medium& medium) {
  fmt::print("{}, in G updates a second and cycles a point a step\n", title);
  fmt::print("  {:>4} {:>14} {:>14} {:>14}\n", "N", "plain", "tuned", "two workers");
  for (Index size = 32; size <= 4096; size *= 2) {
    std::string line = fmt::format("  {:4}", size);
    for (const auto& [solver, workers] :
         {std::pair{wave::Solver::plain, 1}, {wave::Solver::tuned, 1}, {wave::Solver::tuned, 2}}) {
      const wave::Solved solved = fastest(medium, size, solver, workers);
      line += fmt::format(" {:8.2f} {:5.2f}", solved.updates / solved.seconds / 1e9,
                          wave::cycles_per_point(solved));
    }
    fmt::print("{}\n", line);
  }
}

}  // namespace

std::vector<Group> wave_groups() {
  return {{"wave", [] { sizes("wave: the standard problem", {}); }},
          {"plate", [] { sizes("plate: the same start, with free edges", {.c = 0.06, .is_plate = true}); }}};
}

}  // namespace scree::bench
