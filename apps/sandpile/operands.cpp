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

void check_fits_solid(const Input& file, const io::ArrayReader& reader, Extent cells) {
  if (!reader.list_bounds() && reader.extent() == cells) return;
  throw InputError(
      fmt::format("'{}' is no start for this solid: give a .npy file of three dimensions, or a matrix of {} "
                  "rows of {}, layer after layer.",
                  file.name(), cells.height, cells.width));
}

}  // namespace

std::vector<Input*> files_of(SandpileRequest& request) {
  std::vector<Input*> files;
  if (request.input) files.push_back(&*request.input);
  for (Input& file : request.added) files.push_back(&file);
  if (request.mask) files.push_back(&*request.mask.file);
  return files;
}

void settle_layers(SandpileRequest& request) {
  const Connectivity& joined = request.lattice.connectivity();
  for (const Input* file : files_of(request)) {
    const std::optional<Index> layers = file->stated_layers();
    if (!layers) continue;
    const Extent cells = file->open()->extent();
    const std::string size = size_in_words(cells, {LatticeKind::cubic, {}, *layers});
    constexpr Index kSmallestPhoto = 8;
    if (!joined.is_solid() && (cells.width == 3 || cells.width == 4) &&
        std::min(*layers, cells.height / *layers) > kSmallestPhoto) {
      throw InputError(fmt::format(
          "'{}' has three dimensions, and may hold a picture's colours; if it is a solid, give --cells {}.",
          file->name(), size));
    }
    if (!request.cells) {
      request.lattice.take_layers(*layers);
      request.cells = cells;
    }
    if (!joined.is_solid() || cells != request.cells || layers != joined.layers) {
      throw InputError(fmt::format("'{}' has three dimensions and {} cells, but the grid has {}.",
                                   file->name(), size, size_in_words(*request.cells, joined)));
    }
  }
  refuse_if(joined.is_solid() && !request.cells && !files_of(request).empty(),
            "These files don't state a solid's layers; give its size with --cells WxHxD.");
}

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
  if (!request.disc && !request.mask && !request.lattice.has_sinks()) return {};
  const Extent cells = *stated_cells(request);
  check_room(request, cells);
  sandpile::Domain domain;
  request.shared.session.ranks.together([&] {
    if (const auto& mask = request.mask.file) {
      mask->reading([&] { domain = sandpile::Domain::read(mask->path(), cells, request.mask.options()); });
    } else if (request.disc) {
      domain = sandpile::Domain::disc(cells);
    }
  });
  return domain;
}

sandpile::Domain domain_of(const SandpileRequest& request, const sandpile::Stabilised& result) {
  Connectivity joined = request.options.domain.connectivity();
  joined.layers = std::max(joined.layers, result.layers);
  return request.options.domain.joined(joined);
}

Rect grid_of_input(const SandpileRequest& request, const io::ArrayReader& file) {
  const std::optional<Rect> list = file.list_bounds();
  if (request.lattice.connectivity().is_solid()) {
    check_fits_solid(*request.input, file, *request.cells);
    return Rect::of(*request.cells);
  }
  if (!request.cells) return list.value_or(Rect::of(file.extent()));
  refuse_if(!list, "That --input brings its own size; leave out -s and --cells.");
  return grid_round(*list, *request.cells, request);
}

sandpile::Heights with_added(runtime::Session& session, sandpile::Heights start,
                             const SandpileRequest& request) {
  const Extent cells = start.extent();
  for (const Input& file : request.added) {
    const auto reader = file.open();
    if (request.lattice.connectivity().is_solid()) check_fits_solid(file, *reader, cells);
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
