// What differs in a build on StarPU's SimGrid mode, which `scree-lab simulate` runs. In the usual build none
// of this does anything. docs/simulation.md says what is simulated.
//
// There, threads are coroutines that switch only inside StarPU, so no lock may be held across a call to it.
// The clock is simulated, and Scree's own code moves it on by the processor time that it really takes.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "scree/geometry/rect.hpp"

namespace scree::runtime {

bool is_simulated();

// Moves this thread's simulated clock on.
void charge(double seconds);

// While this lasts, real time is not charged. It must surround every call that may switch threads.
class Uncharged {
 public:
  Uncharged();
  Uncharged(const Uncharged&) = delete;
  Uncharged& operator=(const Uncharged&) = delete;
  ~Uncharged();
};

// The opposite, for code that StarPU calls.
class Charged {
 public:
  Charged();
  Charged(const Charged&) = delete;
  Charged& operator=(const Charged&) = delete;
  ~Charged();
};

// The processor time that `action` takes, in any build.
double processor_seconds(const std::function<void()>& action);

// Figures of this machine. A simulator takes them once, uncharged, and keeps them under `key` for all ranks
// and for later runs. The usual build just calls `measure`.
std::vector<double> measured(const std::string& key, const std::function<std::vector<double>()>& measure);

// Before a measurement that touches new memory. A virtual machine's host may have taken free pages away, and
// then getting them takes ten times as long.
void warm_free_memory(Index bytes = Index{512} << 20);
// The same, now and then, outside any charge. A simulation lasts so much longer than the run that it stands
// for that the host would take each freed page before it is used again.
void keep_free_memory_warm(Index ranks);

// A node of the simulated machine.
struct SimulatedNode {
  Index cores = 0;
  Index gpus = 0;
  double gpu_speed = 0;  // in cores
};
const SimulatedNode& simulated_node();

// What a GPU takes for a tile of that many sites, if a core takes `core_seconds`.
double simulated_gpu_seconds(double core_seconds, Index sites);

// Ends the simulation, for all ranks.
[[noreturn]] void end_simulation(int status);

}  // namespace scree::runtime
