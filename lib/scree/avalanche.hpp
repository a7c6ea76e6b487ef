// Avalanches on a driven sandpile: the one header to include. docs/library.md is the manual.
//
//   auto done = scree::avalanche::run(session, {.cells = {64, 64}, .drops = 1000000, .chains = 16});
#pragma once

#if __cplusplus < 202002L
#error "Scree needs C++20: compile with -std=c++20."
#else

#include "scree/avalanche/drive.hpp"
#include "scree/avalanche/tables.hpp"
#include "scree/geometry/error.hpp"
#include "scree/runtime/trace.hpp"

namespace scree::avalanche {

// The result depends on it alone.
using Problem = Experiment;

// Throws InputError for a bad problem, too little memory, or a log of a resumed run.
Result run(runtime::Session& session, const Problem& problem, const Options& options = {});

}  // namespace scree::avalanche

#endif
