// What avalanches' flags ask for.
#pragma once

#include "apps/common/shared_flags.hpp"
#include "scree/avalanche/experiment.hpp"

namespace scree::apps {

inline constexpr const char* kAvalanchesProgram = "avalanches";

struct AvalanchesRequest {
  SharedFlags shared;
  avalanche::Experiment experiment;
  std::optional<std::filesystem::path> log;
};

// Returns nothing if it has printed the help or the version. Throws InputError.
std::optional<AvalanchesRequest> parse_avalanches_request(const std::vector<std::string>& arguments);

// "random", or ROW,COLUMN.
std::string sites_of(const avalanche::Experiment& experiment);

// For checkpoints.
std::string problem_of(const AvalanchesRequest& request);

}  // namespace scree::apps
