// Passes over the rows of a grid, shared out as tasks. Small jobs run on the caller.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "scree/runtime/session.hpp"

namespace scree::runtime {

// Calls `body` with bands of whole rows that cover this rank's rows of `extent`, or else `rows`. `name` names
// the codelet.
void for_each_band(Session& session, const std::string& name, Extent extent,
                   const std::function<void(Rect)>& body);
void for_each_band_of(Session& session, const std::string& name, Rect rows,
                      const std::function<void(Rect)>& body);

// Runs every stage on every row of `extent` or `all`, whatever the rank, in one trip through memory. A stage
// sees all earlier stages' work within `kStageReach` rows of its own, and none of the later ones'. Rows of
// one stage must not depend on each other.
using Stage = std::function<void(Index row)>;
inline constexpr Index kStageReach = 2;
void for_each_row_in_stages(Session& session, const std::string& name, Extent extent,
                            std::span<const Stage> stages);
void for_each_row_in_stages_of(Session& session, const std::string& name, Rect all,
                               std::span<const Stage> stages);

}  // namespace scree::runtime
