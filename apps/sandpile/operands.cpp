#include "apps/sandpile/operands.hpp"

#include <fmt/core.h>

#include "scree/geometry/error.hpp"
#include "scree/io/mask.hpp"
#include "scree/sandpile/group.hpp"
#include "scree/sandpile/starts.hpp"

namespace scree::apps {
namespace {

// In the list's coordinates.
Rect grid_round(Rect list, Extent cells, const SandpileRequest& request) {
  const auto [width, height] = cells;
  const bool centred = request.origin_in_centre.value_or(std::min(list.left, list.top) < 0);
  return centred ? Rect{-(width / 2), -(height / 2), width - width / 2, height - height / 2}
                 : Rect::of(cells);
}

// The reader's advice on an ambiguous file names the flag that goes with --input.
std::unique_ptr<io::ArrayReader> open_added(const Input& file) {
  try {
    return file.open();
  } catch (const InputError& error) {
    constexpr std::string_view kFlag = "--input-format";
    std::string sentence = error.what();
    for (std::size_t at = sentence.find(kFlag); at != std::string::npos; at = sentence.find(kFlag))
      sentence.replace(at, kFlag.size(), "--add-format");
    throw InputError(sentence);
  }
}

}  // namespace

std::optional<Extent> size_from_files(const SandpileRequest& request) {
  if ((request.added.empty() && !request.mask) || (request.input && request.input->open()->states_size()))
    return std::nullopt;
  for (const Input& file : request.added) {
    if (const auto reader = open_added(file); reader->states_size()) return reader->extent();
  }
  std::optional<Extent> cells;
  if (request.mask) request.shared.session.ranks.together([&] { cells = io::grid_extent_in(*request.mask); });
  return cells;
}

sandpile::Domain domain_of(const SandpileRequest& request) {
  if (!request.disc && !request.mask) return {};
  const Extent cells = request.cells ? *request.cells : request.input->open()->extent();
  sandpile::Domain domain;
  request.shared.session.ranks.together([&] {
    domain = request.disc ? sandpile::Domain::disc(cells) : sandpile::Domain::read(*request.mask, cells);
  });
  return domain;
}

Rect grid_of_input(const SandpileRequest& request, const io::ArrayReader& file) {
  const std::optional<Rect> list = file.list_bounds();
  if (!request.cells) return list.value_or(Rect::of(file.extent()));
  refuse_if(!list, "That --input brings its own size; leave out -s and --cells.");
  return grid_round(*list, *request.cells, request);
}

sandpile::Heights with_added(runtime::Session& session, sandpile::Heights start,
                             const SandpileRequest& request) {
  const Extent cells = start.extent();
  for (const Input& file : request.added) {
    const auto reader = open_added(file);
    Rect grid = reader->list_bounds().value_or(Rect::of(reader->extent()));
    if (!reader->states_size()) grid = grid_round(grid, cells, request);
    if (grid.extent() != cells) {
      throw InputError(fmt::format("'{}' has {}x{} cells, and can't be added to a grid of {}x{}.",
                                   file.name(), grid.width(), grid.height(), cells.width, cells.height));
    }
    const sandpile::Heights more = sandpile::read_start(*reader, grid, session.ranks());
    start = sandpile::heaped(session, start.view(), more.view());
  }
  return start;
}

}  // namespace scree::apps
