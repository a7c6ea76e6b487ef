// The lines that a sandpile run ends with.
#pragma once

#include "apps/common/app_run.hpp"
#include "apps/sandpile/request.hpp"

namespace scree::apps {

const char* easypap_kernel(const SandpileRequest& request);
std::string dump_prefix(const SandpileRequest& request);
std::string size_with_ring(const sandpile::Stabilised& result);

RunSummary summary_of(const SandpileRequest& request, const runtime::Session& session,
                      const sandpile::Stabilised& result);

void print_report(const SandpileRequest& request, const runtime::Session& session,
                  const sandpile::Stabilised& result, double seconds, std::optional<bool> recurrent = {});

}  // namespace scree::apps
