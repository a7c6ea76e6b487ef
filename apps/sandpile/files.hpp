// The files that a sandpile run ends with.
#pragma once

#include "apps/sandpile/request.hpp"

namespace scree::apps {

void write_files(const SandpileRequest& request, const sandpile::Stabilised& result);

}  // namespace scree::apps
