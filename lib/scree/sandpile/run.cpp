#include <cmath>

#include "scree/sandpile.hpp"
#include "scree/sandpile/head_start/payoff.hpp"

namespace scree::sandpile {
namespace {

Result solve(runtime::Session& session, Problem problem, const Options& options) {
  auto& [start, operation] = problem;
  if (const auto* empty = std::get_if<NoSand>(&start)) {
    if (operation != Operation::stabilise) return identity(session, empty->cells, options);
    start.emplace<Heights>(filled_start(empty->cells, 0, session.ranks()));
  }
  if (auto* heights = std::get_if<Heights>(&start)) {
    if (operation == Operation::stabilise) return stabilise(session, std::move(*heights), options);
    return (operation == Operation::inverse ? inverse : recurrent_equivalent)(session, std::move(*heights),
                                                                              options);
  }
  if (operation != Operation::stabilise)
    throw InputError("The unbounded plane has no sandpile group; give the grid a size.");
  if (const auto* pile = std::get_if<PileOnPlane>(&start))
    return pile_on_plane(session, pile->grains, pile->background, options);
  return list_on_plane(session, std::get<ListOnPlane>(start).list, options);
}

// On the plane, roughly.
std::optional<Extent> size_of(const Problem& problem) {
  if (const auto* empty = std::get_if<NoSand>(&problem.start)) return empty->cells;
  if (const auto* heights = std::get_if<Heights>(&problem.start)) return heights->extent();
  const auto* pile = std::get_if<PileOnPlane>(&problem.start);
  if (pile == nullptr) return std::nullopt;
  const Index side = std::llround(0.75 * std::sqrt(static_cast<double>(pile->grains)));
  return Extent{side, side};
}

// The figures are those of the identity of a disc, and of toppling.
bool is_faster_alone(const runtime::Session& session, const Problem& problem, const Options& options) {
  constexpr double kMostCells = 1 << 26;  // since every rank then holds them all
  const Settings& settings = options.settings;
  const std::optional<Extent> size = size_of(problem);
  if (!size || !options.watch.empty() || settings.tile_width || settings.tile_height || settings.depth)
    return false;
  const double cells = static_cast<double>(size->width) * static_cast<double>(size->height);
  const bool guesses = may_guess(options);
  const double sweeps = std::min(static_cast<double>(settings.iteration_limit.value_or(INT64_MAX)),
                                 guesses ? 4 * std::sqrt(cells) : cells / 4);
  const double messages = sweeps / 16 + (guesses ? 300 * std::log2(1 + cells / 4096) : 40);
  return cells <= kMostCells &&
         session.is_faster_alone(cells * (sweeps / 1e11 + (guesses ? 5e-8 : 0)), messages);
}

}  // namespace

Result run(runtime::Session& session, Problem problem, const Options& options) {
  if (!is_faster_alone(session, problem, options)) return solve(session, std::move(problem), options);
  const runtime::Ranks ranks = session.ranks();
  if (auto* start = std::get_if<Heights>(&problem.start); start != nullptr && start->ranks().several()) {
    Heights whole(start->extent(), start->cell_bytes());
    whole.copy_from(*start);
    *start = std::move(whole);
  }
  Result result = [&] {
    const runtime::Session::Alone alone(session);
    return solve(session, std::move(problem), options);
  }();
  result.heights.distribute(ranks);
  result.start.distribute(ranks);
  result.odometer.distribute(ranks);
  return result;
}

}  // namespace scree::sandpile
