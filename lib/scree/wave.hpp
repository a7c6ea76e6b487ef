// A struck drumhead or plate: the one header to include. docs/library.md is the manual.
//
//   scree::wave::Sheet sheet({128, 128}, session.ranks());
//   auto done = scree::wave::run(session, {.sheet = sheet, .default_start = true}, {.steps = 1000});
#pragma once

#if __cplusplus < 202002L
#error "Scree needs C++20: compile with -std=c++20."
#else

#include "scree/geometry/error.hpp"
#include "scree/runtime/trace.hpp"
#include "scree/wave/chladni.hpp"
#include "scree/wave/physical.hpp"
#include "scree/wave/picture.hpp"
#include "scree/wave/solve.hpp"
#include "scree/wave/sound.hpp"
#include "scree/wave/spectrum.hpp"
#include "scree/wave/starts.hpp"

namespace scree::wave {

struct Problem {
  Sheet& sheet;  // advanced in place
  // Whether to set it going first, in a way that sounds its fundamental.
  bool default_start = false;
  // Whether to keep what the probes hear, in checkpoints too. Without any, one is put where it hears the
  // sheet.
  bool records = false;
};

struct Result : Solved {
  std::vector<Place> probes = {};
  std::optional<Recording> recording = {};  // on the first rank
};

// Throws InputError for an unstable medium, a probe off the sheet, or too little memory.
Result run(runtime::Session& session, const Problem& problem, Options options = {});

}  // namespace scree::wave

#endif
