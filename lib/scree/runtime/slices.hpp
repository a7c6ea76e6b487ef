// Passes over a rectangle, cut into slices of whole rows that run as tasks. Small jobs run on the caller.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "scree/runtime/session.hpp"

namespace scree::runtime {

// Calls `body` with slices that cover `all`. `name` names the codelet.
void for_each_slice(Session& session, const std::string& name, Rect all,
                    const std::function<void(Rect)>& body);

// Runs every stage on every row of `all`, in one trip through memory. A stage sees all earlier stages' work
// within `kStageReach` rows of its own, and none of the later ones'. Rows of one stage must not depend on
// each other.
using Stage = std::function<void(Index row)>;
inline constexpr Index kStageReach = 2;
void run_stages(Session& session, const std::string& name, Rect all, std::span<const Stage> stages);

}  // namespace scree::runtime
