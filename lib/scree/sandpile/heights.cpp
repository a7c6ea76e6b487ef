#include "scree/sandpile/heights.hpp"

#include <fmt/format.h>

#include <mutex>

#include "codelets/sandpile/sweep.hpp"
#include "scree/geometry/error.hpp"

namespace scree::sandpile {
namespace {

Heights allocate(Extent cells, Index cell_bytes, const runtime::Ranks& ranks) {
  ranks.require_memory(static_cast<double>(cells.cells()) * static_cast<double>(cell_bytes),
                       fmt::format("A grid of {}x{} cells", cells.width, cells.height));
  return {cells, cell_bytes, {ranks}};
}

}  // namespace

void check_extent(Extent cells) {
  if (std::min(cells.width, cells.height) < 1 || std::max(cells.width, cells.height) > kLongestSide) {
    throw InputError(
        fmt::format("A grid's sides must be from 1 to 2^30 cells, not {}x{}.", cells.width, cells.height));
  }
}

void check_grains(std::uint64_t grains) {
  if (grains > kMostGrains)
    throw InputError("The start holds more than 2^62 grains in all, which is the limit.");
}

Heights make_heights(Extent cells, std::uint64_t tallest, const runtime::Ranks& ranks) {
  check_extent(cells);
  return allocate(
      cells, bytes_to_hold(tallest_reachable(Order::asynchronous, std::min(tallest, kMostGrains))), ranks);
}

std::uint64_t height_at(RawView heights, Index row, Index column) {
  return visit_unsigned(heights, [&](auto typed) -> std::uint64_t { return typed(row, column); });
}

void set_height(RawView heights, Index row, Index column, std::uint64_t height) {
  visit_unsigned(heights, [&](auto typed) { typed(row, column) = height; });
}

Heights converted(RawView heights, Index cell_bytes, const runtime::Ranks& ranks) {
  Heights copy = allocate(heights.extent(), cell_bytes, ranks);
  copy.for_each_block([&](Rect block) { convert_heights(heights.window(block), copy.view().window(block)); });
  return copy;
}

Heights cropped(RawView cells, Rect window, const runtime::Ranks& ranks) {
  Heights copy = allocate(window.extent(), cells.cell_bytes(), ranks);
  copy.copy_from({cells, ranks}, window.top, window.left);
  return copy;
}

Heights cropped_sand(runtime::Session& session, RawView heights, Rect window) {
  Heights copy = allocate(window.extent(), heights.cell_bytes(), session.ranks());
  const engine::Fetched source =
      engine::DistributedView(heights, session.ranks()).fetch_for(copy, [&](Rect block) {
        return block.placed_in(window);
      });
  copy.for_each_slice(session, "sandpile_crop", [&](Rect slice) {
    for (Index row = slice.top; row < slice.bottom; ++row) {
      const Rect cells{slice.left, row, slice.right, row + 1};
      const RawView sand = source.cells.window(cells.placed_in(window));
      if (find_tallest(sand) > 0) copy_cells(sand, copy.view().window(cells));
    }
  });
  return copy;
}

Census take_census(runtime::Session& session, RawView heights) {
  return take_census(session, heights, heights.bounds());
}

Census take_census(runtime::Session& session, RawView heights, Rect window) {
  std::mutex mutex;
  Census whole;
  const auto count = [&](Rect slice) {
    const Census part = take_census(heights.window(slice));
    const std::lock_guard lock(mutex);
    whole += part;
  };
  const engine::DistributedView grid(heights, session.ranks());
  grid.for_each_slice(session, "sandpile_census", count, window);
  // The first cell stands for all.
  if (session.skips_kernels()) {
    whole = {};
    grid.for_each_block(window, [&](Rect block) {
      whole = take_census(heights.window({block.left, block.top, block.left + 1, block.top + 1}));
      whole.grains *= block.extent().cells();
      whole.unstable_cells *= block.extent().cells();
    });
  }
  return session.ranks().sum(whole);
}

std::uint64_t find_tallest(const runtime::Ranks& ranks, RawView heights) {
  return engine::DistributedView(heights, ranks).maximum<std::uint64_t>([&](Rect block) {
    return find_tallest(heights.window(block));
  });
}

}  // namespace scree::sandpile
