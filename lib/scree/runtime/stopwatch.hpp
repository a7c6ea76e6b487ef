#pragma once

#include <chrono>

namespace scree::runtime {

double simulated_seconds();

class Stopwatch {
 public:
  double seconds() const { return now() - began_; }

 private:
  static double now() {
#ifdef SCREE_SIMULATED
    return simulated_seconds();
#else
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
#endif
  }

  double began_ = now();
};

}  // namespace scree::runtime
