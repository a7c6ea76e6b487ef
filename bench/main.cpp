// `make bench`. BENCH=name runs one group.
#include <cstdio>
#include <stdexcept>

#include "bench/groups.hpp"

double scree::bench::best_seconds(Index workers, const std::function<double(runtime::Session&)>& timed) {
  runtime::Session session({.workers = workers, .devices = runtime::Devices{.cpu = true}});
  double best = timed(session);
  for (int run = 1; run < 3 && best < 4; ++run) best = std::min(best, timed(session));
  return best;
}

int main(int argc, char** argv) try {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  bool found = false;
  std::string names;
  // The devices come first: a session without OpenCL hides it from the later ones.
  for (const auto& groups :
       {scree::bench::device_groups(), scree::bench::sandpile_groups(), scree::bench::bit_kernel_groups(),
        scree::bench::lattice_groups(), scree::bench::wave_groups(), scree::bench::percolation_groups(),
        scree::bench::stencil_groups(), scree::bench::stencil_job_groups(),
        scree::bench::avalanche_groups()}) {
    for (const auto& [name, run] : groups) {
      names += " " + name;
      if (argc > 1 && name != argv[1]) continue;
      found = true;
      run();
    }
  }
  if (!found) throw std::invalid_argument("There is no group of that name; there are:" + names + ".");
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench: %s\n", error.what());
  return 1;
}
