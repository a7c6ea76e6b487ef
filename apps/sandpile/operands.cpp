#include "apps/sandpile/operands.hpp"

#include <fmt/format.h>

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

// A domain of many cells takes long to draw, so a grid that can't be had is refused first.
void check_room(const SandpileRequest& request, Extent cells) {
  const runtime::Ranks& ranks = request.shared.session.ranks;
  sandpile::check_extent(cells);
  if (request.disc && request.is_busy_everywhere())
    sandpile::check_room_for_head_start(cells, request.options, ranks);
  const double bytes_a_cell = 1 + static_cast<double>(ranks.count()) / 8;
  ranks.require_memory(bytes_a_cell * static_cast<double>(cells.cells()),
                       fmt::format("A grid of {}x{} cells", cells.width, cells.height));
}

}  // namespace

std::optional<Extent> size_from_files(const SandpileRequest& request) {
  if ((request.added.empty() && !request.mask) || (request.input && request.input->open()->states_size()))
    return std::nullopt;
  for (const Input& file : request.added) {
    if (const auto reader = file.open(); reader->states_size()) return reader->extent();
  }
  std::optional<Extent> cells;
  if (const auto& mask = request.mask.file)
    mask->reading([&] {
      request.shared.session.ranks.together(
          [&] { cells = io::grid_extent_in(mask->path(), mask->options()); });
    });
  return cells;
}

std::optional<Extent> stated_cells(const SandpileRequest& request) {
  if (request.cells || !request.input) return request.cells;
  const auto file = request.input->open();
  return file->states_size() ? std::optional(file->extent()) : std::nullopt;
}

sandpile::Domain domain_of(const SandpileRequest& request) {
  if (!request.disc && !request.mask) return {};
  const Extent cells = *stated_cells(request);
  check_room(request, cells);
  sandpile::Domain domain;
  request.shared.session.ranks.together([&] {
    if (const auto& mask = request.mask.file) {
      mask->reading([&] { domain = sandpile::Domain::read(mask->path(), cells, request.mask.options()); });
    } else {
      domain = sandpile::Domain::disc(cells);
    }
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
    const auto reader = file.open();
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
