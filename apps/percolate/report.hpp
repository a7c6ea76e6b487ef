// What percolation prints and writes.
#pragma once

#include "apps/common/app_run.hpp"
#include "apps/percolate/request.hpp"
#include "scree/percolation.hpp"

namespace scree::apps {

using PercolationRun = percolation::Result::OfLattice;

// A row for each p and each observed time.
void write_table(const std::filesystem::path& path, std::span<const PercolationRun> runs);

void print_report(const PercolationRequest& request, const runtime::Session& session,
                  std::span<const PercolationRun> runs, double seconds);
void print_report(const PercolationRequest& request, const runtime::Session& session,
                  const percolation::CriticalPoint& found, double seconds);

RunSummary summary_of(const PercolationRequest& request, const runtime::Session& session,
                      std::span<const PercolationRun> runs);
RunSummary summary_of(const PercolationRequest& request, const percolation::CriticalPoint& found);

}  // namespace scree::apps
