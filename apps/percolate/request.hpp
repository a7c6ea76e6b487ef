// What percolation's flags ask for.
#pragma once

#include "apps/common/shared_flags.hpp"
#include "scree/percolation/simulation.hpp"

namespace scree::apps {

inline constexpr const char* kPercolationProgram = "percolation";

struct PercolationRequest {
  SharedFlags shared;
  percolation::Model model;
  std::vector<double> sweep;  // values of p, in place of the model's
  Index width = 0;
  std::optional<Index> torus_lines;  // in 2+1 dimensions
  Index height = 0;
  Index replicas = 1;
  percolation::Start start = percolation::Start::full;
  percolation::Settings settings;
  bool find_critical = false;
  double effort = 1;
  bool tabled = false;  // so that rows are observed on the way
};

// W, or WxH.
std::string width_of(const PercolationRequest& request);

// All that decides what a checkpoint holds.
std::string problem_of(const PercolationRequest& request);

// Returns nothing if it has printed the help or the version. Throws InputError.
std::optional<PercolationRequest> parse_percolation_request(const std::vector<std::string>& arguments);

}  // namespace scree::apps
