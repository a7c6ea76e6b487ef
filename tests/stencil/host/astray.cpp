// A program in which the ranks make different calls. Its argument names the mistake.
#include <cstdio>

#ifdef SCREE_MPI
#include <mpi.h>
#endif

#include "scree/stencil.hpp"

namespace {

struct Slide {
  using Cell = int;
  static constexpr int kRadius = 1;
  Cell operator()(auto at) const { return at(0, -1); }
};

void go_astray(const std::string& mistake) {
  scree::stencil::Field<int> field({20, 20}, 1);
  const bool is_first = field.ranks().is_first();
  if (mistake == "read_rows" && is_first) field.read_rows([](auto /*row*/, auto /*cells*/) {});
  if (mistake == "write_npy" && !is_first) field.write_npy("astray.npy");
  if (mistake == "get") field.get(field.ranks().rank(), 0);
  if (mistake == "run" && is_first) run(field, Slide(), {.steps = 1});
  if (mistake == "sum" && is_first) field.ranks().sum(1);
  if (mistake != "advance" && mistake != "session" && mistake != "none") return;

  scree::runtime::Session session({.ranks = field.ranks()});
  if (mistake == "session" && is_first) field.reduce(0);
  if (mistake == "session") return;
  scree::stencil::Simulation simulation(session, field, Slide());
  simulation.advance(1);
  if (is_first || mistake == "none") simulation.advance(2);
}

}  // namespace

int main(int argc, char** argv) try {
#ifdef SCREE_MPI
  int threads = 0;
  if (argc > 2) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &threads);
#endif
  go_astray(argc > 1 ? argv[1] : "none");
#ifdef SCREE_MPI
  if (argc > 2) MPI_Finalize();
#endif
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "astray: %s\n", error.what());
  return 2;
}
