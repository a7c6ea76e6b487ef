#include "scree/sandpile.hpp"

namespace scree::sandpile {

Result run(runtime::Session& session, Problem problem, const Options& options) {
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

}  // namespace scree::sandpile
