// A program with a life of its own, which uses the library twice. Its arguments name what it starts itself:
// any of starpu, mpi and starpu-mpi. With split, its even and its odd ranks do separate jobs, and the odd
// ones use the library only once.
#include <sched.h>
#include <starpu.h>
#ifdef SCREE_MPI
#include <starpu_mpi.h>
#endif

#include <cstdio>
#include <numeric>
#include <set>

#include "tests/stencil/job_trials.hpp"
#include "tests/stencil/trials.hpp"

namespace {

void require(bool met, const std::string& what) {
  if (!met) throw std::runtime_error(what);
}

void start_starpu() {
  require(starpu_init(nullptr) == 0, "StarPU did not start.");
  // The tests start more threads than there may be cores.
  starpu_idle_hook_register([](void* /*unused*/) -> unsigned { return sched_yield() == 0 ? 1 : 0; }, nullptr);
}

void run_own_task() {
  int runs = 0;
  starpu_codelet codelet{};
  codelet.cpu_funcs[0] = [](void** /*buffers*/, void* count) { ++*static_cast<int*>(count); };
  starpu_task* task = starpu_task_create();
  task->cl = &codelet;
  task->cl_arg = &runs;
  task->synchronous = 1;
  require(starpu_task_submit(task) == 0 && runs == 1, "The host's task did not run.");
}

#ifdef SCREE_MPI
void sum_own_numbers(MPI_Comm communicator, scree::Index ranks) {
  int count = 1;
  MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, communicator);
  require(count == ranks, "The library and the host count different ranks.");
}

bool ranks_are_refused() try {
  scree::runtime::Ranks::world();
  return false;
} catch (const scree::InputError&) {
  return true;
}

void pass_own_data_round(const scree::runtime::Ranks& ranks) {
  const auto neighbour = [&](scree::Index by) {
    return static_cast<int>((ranks.rank() + by) % ranks.count());
  };
  std::array numbers{neighbour(0), -1};
  std::array<starpu_data_handle_t, 2> handles{};
  for (const int i : {0, 1}) {
    starpu_variable_data_register(&handles[i], STARPU_MAIN_RAM, reinterpret_cast<std::uintptr_t>(&numbers[i]),
                                  sizeof(int));
  }
  starpu_mpi_isend_detached(handles[0], neighbour(ranks.count() - 1), 0, MPI_COMM_WORLD, nullptr, nullptr);
  starpu_mpi_recv(handles[1], neighbour(1), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  starpu_mpi_wait_for_all(MPI_COMM_WORLD);
  for (starpu_data_handle_t handle : handles) starpu_data_unregister(handle);
  require(numbers[1] == neighbour(1), "The host's message went astray.");
}
#endif

struct Blur {
  using Cell = double;
  static constexpr int kRadius = 1;
  const double* rate;  // at another address on each rank

  Cell operator()(auto at) const { return at(0, 0) + *rate * (at(-1, 0) + at(0, 1) - 2 * at(0, 0)); }
};

bool blur_is_refused(scree::runtime::Session& session, double rate, double outside) try {
  const auto spot = [](auto row, auto column) { return row == 50 && column == 7 ? 1.0 : 0.0; };
  scree::stencil::Field<double> field({20, 64}, spot, session.ranks());
  const std::vector rates(session.ranks().rank() + 1, rate);
  scree::stencil::run(session, field, Blur{&rates.back()}, {.steps = 2, .outside = outside});
  return false;
} catch (const scree::InputError& error) {
  return std::string_view(error.what()).starts_with("The ranks share one job");
}

void compare_rules(scree::runtime::Session& session) {
  const bool several = session.ranks().several();
  const auto rank = static_cast<double>(session.ranks().rank());
  require(!blur_is_refused(session, 0.25, 0), "Ranks with the same rule were refused.");
  require(blur_is_refused(session, 0.25 + rank / 64, 0) == several,
          "Ranks with different rates were merged.");
  require(blur_is_refused(session, 0.25, rank) == several, "Ranks with different outsides were merged.");
}

// Each rank brings the memory of its own block.
void wrap_own_memory(scree::runtime::Session& session) {
  using Field = scree::stencil::Field<double>;
  const scree::Extent extent{150, 140};
  const scree::Rect block = Field::block_of(extent, session.ranks());
  std::vector<double> memory(block.extent().cells(), 1.0);
  Field wrapped = Field::wrap(extent, {memory.data(), block.extent()}, session.ranks());
  Field own(extent, 1.0, session.ranks());
  const double rate = 0.25;
  for (Field* field : {&wrapped, &own})
    scree::stencil::run(session, *field, Blur{&rate}, {.steps = 90, .tile = {{40, 33}}});
  const double sum = std::accumulate(memory.begin(), memory.end(), 0.0);
  require(
      wrapped.reduce(0.0) == own.reduce(0.0) && std::abs(session.ranks().sum(sum) - own.reduce(0.0)) < 1e-6,
      "A wrapped field went wrong.");
}

void use_library(const scree::runtime::Ranks& ranks, bool starpu, bool starpu_mpi, std::uint64_t seed) {
  scree::runtime::Session session({.ranks = ranks, .starpu_mpi_is_running = starpu_mpi});
  require(session.owns_starpu() != starpu, "The session is wrong about who started StarPU.");
  const std::string fault = scree::test::first_wrong_stencil<scree::test::Flood>(session, 8, seed);
  require(fault.empty(), fault);
  const std::string solid_fault =
      scree::test::first_wrong_job<scree::test::Plume>(session, 3, seed + 2UL * ranks.count());
  require(solid_fault.empty(), solid_fault);
  compare_rules(session);
  wrap_own_memory(session);
}

}  // namespace

int main(int argc, char** argv) try {
  const std::set<std::string> started(argv + 1, argv + argc);
  const bool starpu = started.contains("starpu");
  const bool starpu_mpi = started.contains("starpu-mpi");
#ifdef SCREE_MPI
  const bool mpi = started.contains("mpi");
  int threads = 0;
  if (mpi) MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &threads);
#endif
  if (starpu) start_starpu();
#ifdef SCREE_MPI
  if (starpu_mpi) starpu_mpi_init(&argc, &argv, 0);
#endif

  auto ranks = scree::runtime::Ranks::world();
  const bool prints = ranks.is_first();
  const int job = started.contains("split") ? static_cast<int>(ranks.rank() % 2) : 0;
#ifdef SCREE_MPI
  MPI_Comm communicator = MPI_COMM_WORLD;
  if (started.contains("split")) {
    MPI_Comm_split(MPI_COMM_WORLD, job, 0, &communicator);
    ranks = scree::runtime::Ranks::of(communicator);
  }
#endif
  const auto do_own_work = [&] {
    if (starpu) run_own_task();
#ifdef SCREE_MPI
    if (mpi) sum_own_numbers(communicator, ranks.count());
    if (starpu_mpi) pass_own_data_round(ranks);
#endif
  };
  do_own_work();
  for (int use = 1; use <= 2 - job; ++use) {
    use_library(ranks, starpu, starpu_mpi, use + 2UL * job);
    do_own_work();
  }

#ifdef SCREE_MPI
  if (starpu_mpi) starpu_mpi_shutdown();
#endif
  if (starpu) starpu_shutdown();
#ifdef SCREE_MPI
  if (mpi) {
    MPI_Finalize();
    require(ranks_are_refused(), "The library went on after MPI had ended.");
  }
#endif
  if (prints) std::printf("right on %d\n", static_cast<int>(ranks.count()));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "host: %s\n", error.what());
  return 1;
}
