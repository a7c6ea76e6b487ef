// The benchmarks. Each prints its own table.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "scree/runtime/session.hpp"

namespace scree::bench {

struct Group {
  std::string name;
  std::function<void()> run;
};

std::vector<Group> device_groups();
std::vector<Group> sandpile_groups();
std::vector<Group> bit_kernel_groups();
std::vector<Group> lattice_groups();
std::vector<Group> wave_groups();
std::vector<Group> percolation_groups();
std::vector<Group> stencil_groups();
std::vector<Group> stencil_job_groups();
std::vector<Group> avalanche_groups();

// The least that `timed` returns in three runs; a long job runs once.
double best_seconds(Index workers, const std::function<double(runtime::Session&)>& timed);

}  // namespace scree::bench
