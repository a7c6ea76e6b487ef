// Makes OpenMP's threads sleep while they wait, as OMP_WAIT_POLICY=passive would have before `main`. A team
// that spins keeps the core from the very thread that it waits for.
#pragma once

namespace scree::runtime {

class PassiveOpenMp {
 public:
  // Throws std::runtime_error if the process may not have the threads.
  PassiveOpenMp();
  PassiveOpenMp(const PassiveOpenMp&) = delete;
  PassiveOpenMp& operator=(const PassiveOpenMp&) = delete;
  ~PassiveOpenMp();
};

}  // namespace scree::runtime
