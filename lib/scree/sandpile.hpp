// The Abelian sandpile: the one header to include. docs/library.md is the manual.
//
//   auto done = scree::sandpile::run(session, {scree::sandpile::filled_start({254, 254}, 4,
//   session.ranks())});
#pragma once

#if __cplusplus < 202002L
#error "Scree needs C++20: compile with -std=c++20."
#else

#include <variant>

#include "scree/geometry/error.hpp"
#include "scree/io/array_writer.hpp"
#include "scree/runtime/trace.hpp"
#include "scree/sandpile/group.hpp"
#include "scree/sandpile/order.hpp"
#include "scree/sandpile/picture.hpp"
#include "scree/sandpile/starts.hpp"
#include "scree/sandpile/verify.hpp"

namespace scree::sandpile {

// An empty grid. Its recurrent equivalent is the identity.
struct NoSand {
  Extent cells;
};

// See `pile_on_plane` and `list_on_plane`.
struct PileOnPlane {
  std::uint64_t grains = 0;
  std::uint64_t background = 0;
};
struct ListOnPlane {
  io::ArrayReader& list;
};

enum class Operation { stabilise, recurrent_equivalent, inverse };

struct Problem {
  std::variant<Heights, NoSand, PileOnPlane, ListOnPlane> start;
  Operation operation = Operation::stabilise;  // the only one on the plane
};

using Result = Stabilised;

// Throws InputError for a bad problem or options, or too little memory.
Result run(runtime::Session& session, Problem problem, const Options& options = {});

}  // namespace scree::sandpile

#endif
