// What avalanches prints.
#pragma once

#include "apps/avalanche/request.hpp"
#include "apps/common/app_run.hpp"
#include "scree/avalanche/drive.hpp"

namespace scree::apps {

// Every rank must call this.
void print_report(const AvalanchesRequest& request, const runtime::Session& session,
                  const avalanche::Result& result, double seconds);

RunSummary summary_of(const AvalanchesRequest& request, const avalanche::Result& result);

}  // namespace scree::apps
