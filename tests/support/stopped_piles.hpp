// Sandpile jobs whose checkpoints, written in the middle of each kind of stage, are in tests/data.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "scree/sandpile/group.hpp"
#include "scree/sandpile/starts.hpp"

namespace scree::test {

struct StoppedPile {
  std::string name;  // of the file, and of its problem
  std::function<sandpile::Stabilised(runtime::Session&, sandpile::Options)> solve;
  int version = 1;  // of the file's format
};

inline std::vector<StoppedPile> stopped_piles() {
  using namespace sandpile;
  return {{"coarse-level",
           [](runtime::Session& session, Options options) {
             options.head_start = HeadStart::always;
             return pile_on_plane(session, 40000, 0, options);
           }},
          {"folded",
           [](runtime::Session& session, Options options) {
             options.head_start = HeadStart::always;
             return stabilise(session, filled_start({769, 41}, 5, session.ranks()), options);
           }},
          {"inverse-by-levels",
           [](runtime::Session& session, Options options) {
             options.head_start = HeadStart::always;
             options.domain = Domain::disc({90, 90});
             return inverse(session, named_start("DIM", {90, 90}, session.ranks()), options);
           }},
          {"inverse-by-definition",
           [](runtime::Session& session, Options options) {
             options.head_start = HeadStart::never;
             return inverse(session, named_start("DIM", {40, 30}, session.ranks()), options);
           }},
          {"window",
           [](runtime::Session& session, Options options) {
             options.head_start = HeadStart::always;
             const runtime::Ranks& ranks = session.ranks();
             return stabilise(session, with_pile(filled_start({400, 300}, 1, ranks), 30000, ranks), options);
           },
           2},
          {"uniform-class",
           [](runtime::Session& session, Options options) {
             options.head_start = HeadStart::always;
             const Heights neutral = identity(session, {256, 256}).heights;
             return add(session, neutral.view(), neutral.view(), options);
           },
           2}};
}

}  // namespace scree::test
