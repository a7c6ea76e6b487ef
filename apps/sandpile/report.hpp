// The lines that a sandpile run ends with.
#pragma once

#include "apps/common/app_run.hpp"
#include "apps/sandpile/request.hpp"

namespace scree::apps {

// Those that were asked for.
struct GroupFindings {
  std::optional<bool> recurrent;
  std::optional<std::string> order;
  std::optional<std::string> group_order;
};

const char* easypap_kernel(const SandpileRequest& request);
std::string dump_prefix(const SandpileRequest& request);
std::string size_with_ring(const sandpile::Stabilised& result);

RunSummary summary_of(const SandpileRequest& request, const runtime::Session& session,
                      const sandpile::Stabilised& result);

void print_report(const SandpileRequest& request, const runtime::Session& session,
                  const sandpile::Stabilised& result, double seconds, const GroupFindings& group);

}  // namespace scree::apps
