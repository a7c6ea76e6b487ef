// What avalanches' flags ask for.
#pragma once

#include "apps/common/lattice_flags.hpp"
#include "apps/common/shared_flags.hpp"
#include "scree/avalanche/experiment.hpp"

namespace scree::apps {

inline constexpr const char* kAvalanchesProgram = "avalanches";

struct AvalanchesRequest {
  SharedFlags shared;
  avalanche::Experiment experiment;
  std::optional<std::filesystem::path> log;
  LatticeFlags lattice;
};

// Returns nothing if it has printed the help or the version. Throws InputError.
std::optional<AvalanchesRequest> parse_avalanches_request(const std::vector<std::string>& arguments);

// "random", or the place of --at; then the flags of any other model or grid than the usual.
std::string start_of(const AvalanchesRequest& request);

}  // namespace scree::apps
