#include "scree/sandpile/topple.hpp"

#include "scree/sandpile/toppling.hpp"

namespace scree::sandpile {

Toppled topple(runtime::Session& session, Heights start, const Settings& settings,
               const engine::ProgressCallback& progress, std::span<std::uint64_t> top_row,
               std::optional<Census> start_census, const engine::Hooks& hooks, const Domain& domain) {
  const Extent cells = start.extent();
  check_extent(cells);
  domain.check_fits(cells);
  if (!top_row.empty() && std::ssize(top_row) != cells.width) {
    throw std::invalid_argument("Counting the top row takes one count a column.");
  }
  if (is_resuming(hooks)) start_census.reset();
  return Toppling(session, std::move(start), {cells}, top_row, hooks, domain)
      .run(settings, progress, start_census);
}

bool is_resuming(const engine::Hooks& hooks) { return state_of(hooks)->toppling.has_value(); }

}  // namespace scree::sandpile
