// Runs random settings against the references, alone or under mpirun: soak TRIALS SEED [opencl]
#include <fmt/format.h>
#include <unistd.h>

#include <array>

#include "tests/soak/trials.hpp"
#include "tests/support/scratch.hpp"

namespace scree::test {
namespace {

constexpr Index kTrialsInSession = 10;
constexpr unsigned kSecondsForTrial = 90;

runtime::SessionOptions some_session(Random& random, bool with_opencl) {
  runtime::SessionOptions options{
      .workers = random.between(1, 3),
      .scheduler = random.pick<std::string>(
          {"lws", "lws", "eager", "dmda", "dmdas", "modular-heft", "ws", "prio", "random", "peager"}),
      .devices = runtime::Devices{.cpu = true, .opencl = with_opencl},
      // The first cuts grids only between rows.
      .ranks = random.one_in(5) ? runtime::Ranks::launched() : runtime::Ranks::world()};
  if (with_opencl && random.one_in(3)) {
    options.devices->cpu = false;
    options.workers.reset();
  }
  return options;
}

int soak(Index trials, Index seed, bool with_opencl) {
  const runtime::Ranks ranks = runtime::Ranks::world();
  const Scratch scratch;
  std::string checkpoint = scratch / "trial.ckpt";
  ranks.broadcast(std::span(checkpoint));
  for (Index first = 0; first < trials; first += kTrialsInSession) {
    Random random(seed + first);
    runtime::Session session(some_session(random, with_opencl));
    for (Index number = first; number < std::min(trials, first + kTrialsInSession); ++number) {
      alarm(kSecondsForTrial);
      Trial trial{session, random, checkpoint};
      auto run = std::array{sandpile_trial, wave_trial,    sandpile_trial,           percolation_trial,
                            stencil_trial,  lattice_trial, lattice_head_start_trial, torus_trial}[number % 8];
      if (number % 25 == 22) run = failure_trial;
      if (number % 25 == 12) run = head_start_trial;
      std::string fault;
      try {
        if (!ranks.all(run(trial))) fault = "a wrong answer";
      } catch (const std::exception& error) {
        fault = error.what();
      }
      if (fault.empty()) continue;
      fmt::print(stderr, "Trial {} from seed {}, rank {} of {}, {} on {}: {}: {}\n", number, seed,
                 ranks.rank(), ranks.count(), session.scheduler(), runtime::names_of(session.devices()),
                 trial.description, fault);
      return 1;
    }
  }
  if (ranks.is_first())
    fmt::print("{} trials on {} ranks{}: all right\n", trials, ranks.count(),
               with_opencl ? " with OpenCL" : "");
  return 0;
}

}  // namespace
}  // namespace scree::test

int main(int argc, char** argv) try {
  if (argc < 3) throw std::invalid_argument("Usage: soak TRIALS SEED [opencl]");
  return scree::test::soak(std::stoll(argv[1]), std::stoll(argv[2]), argc > 3);
} catch (const std::exception& error) {
  std::fprintf(stderr, "soak: %s\n", error.what());
  return 2;
}
