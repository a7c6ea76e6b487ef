// Starts an app's process, and turns its errors into exit statuses.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "scree/runtime/ranks.hpp"

namespace scree::apps {

inline constexpr const char* kNoMpi = "--no-mpi";

// Runs an app on its arguments, as one of the launcher's ranks if there is one. Only the first rank has a
// standard output. Returns 0, or prints one sentence, once, and returns 2 for bad input and 1 for a failed
// run.
int run_app(const std::string& name, int argc, char** argv,
            const std::function<void(const std::vector<std::string>&)>& app);

// The processes that share the app's job.
const runtime::Ranks& app_ranks();

// Prints the sentence on standard error, from the first rank, unless it has been printed before.
void warn(const std::string& sentence);

}  // namespace scree::apps
