#include "scree/sandpile/starts.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <functional>
#include <string_view>

#include "codelets/sandpile/sweep.hpp"
#include "scree/geometry/error.hpp"

namespace scree::sandpile {
namespace {

// EasyPAP's starts count rows and columns from the ring of sink cells.
struct Canvas {
  Canvas(Extent cells, std::uint64_t tallest, const runtime::Ranks& ranks)
      : heights(make_heights(cells, tallest, ranks)), width(cells.width + 2), height(cells.height + 2) {}

  void write(Index row, Index column, Index grains) const {
    if (heights.find(row - 1, column - 1) != nullptr) set_height(heights.view(), row - 1, column - 1, grains);
  }

  Heights heights;
  Index width;
  Index height;
};

// The sequence of glibc's random() from seed 1, on any system and without its global state.
class GlibcRandom {
 public:
  GlibcRandom() {
    std::int64_t word = 1;
    for (std::uint32_t& entry : state_) {
      entry = static_cast<std::uint32_t>(word);
      word = word * 16807 % 2147483647;
    }
    for (std::size_t i = 0; i < 10 * state_.size(); ++i) next();
  }

  Index next() {
    std::uint32_t& front = state_[(rear_ + 3) % state_.size()];
    front += state_[rear_];
    rear_ = (rear_ + 1) % state_.size();
    return front >> 1;
  }

 private:
  std::array<std::uint32_t, 31> state_{};
  std::size_t rear_ = 0;
};

Heights four_everywhere(Extent cells, const runtime::Ranks& ranks) { return filled_start(cells, 4, ranks); }

Heights lattice_of_piles(Extent cells, const runtime::Ranks& ranks) {
  Canvas canvas(cells, cells.width * cells.height / 4 + cells.width + cells.height, ranks);
  const Index row_step = std::max<Index>(1, canvas.height / 4);
  const Index column_step = std::max<Index>(1, canvas.width / 4);
  for (Index row = row_step; row < canvas.height - 1; row += row_step) {
    for (Index column = column_step; column < canvas.width - 1; column += column_step) {
      canvas.write(row, column, row * column / 4);
    }
  }
  return std::move(canvas.heights);
}

Heights big_pile(Extent cells, const runtime::Ranks& ranks) {
  return with_pile(filled_start(cells, 0, ranks), 100000, ranks);
}

Heights scattered_piles(Extent cells, const runtime::Ranks& ranks) {
  Canvas canvas(cells, 5000, ranks);
  GlibcRandom random;
  for (Index pile = 0; pile < (canvas.width + canvas.height) / 16; ++pile) {
    const Index grains = 1000 + random.next() % 4000;
    const Index column = 1 + random.next() % cells.width;
    const Index row = 1 + random.next() % cells.height;
    canvas.write(row, column, grains);
  }
  return std::move(canvas.heights);
}

void draw_spiral(const Canvas& canvas, Index centre_row, Index centre_column, Index turns) {
  Index row = centre_row;
  Index column = centre_column;
  for (Index turn = 1; turn <= turns; ++turn) {
    while (row < centre_row + 2 * turn) canvas.write(row++, column, 3);
    while (column < centre_column + 2 * turn + 1) canvas.write(row, column++, 3);
    while (row > centre_row - 2 * turn - 1) canvas.write(row--, column, 3);
    while (column > centre_column - 2 * turn - 1) canvas.write(row, column--, 3);
  }
  canvas.write(row, column, 4);
  for (row = centre_row - 2; row <= centre_row + 2; ++row) {
    for (column = centre_column - 2; column <= centre_column + 2; ++column) canvas.write(row, column, 3);
  }
}

Heights spirals(Extent cells, const runtime::Ranks& ranks) {
  Canvas canvas(cells, 4, ranks);
  const Index turns = std::min(canvas.width, canvas.height) / 32;
  const Index radius = 2 * turns + 2;
  for (Index row = 1 + radius; row < canvas.height - 2 - radius; row += 2 * radius) {
    for (Index column = 1 + radius; column < canvas.width - 2 - radius; column += 2 * radius) {
      draw_spiral(canvas, row, column, turns);
    }
  }
  return std::move(canvas.heights);
}

// Returns the input's grains and its tallest value. Cells that are too narrow for those wrap round.
Census add_input(io::ArrayReader& reader, Rect place, const Heights& heights) {
  Census census;
  heights.ranks().together([&] {
    reader.read([&](Index row, Index column, std::span<const std::uint64_t> values) {
      Census of_run;
      for (const std::uint64_t grains : values) of_run += {.grains = grains, .tallest = grains};
      census += of_run;
      const Rect run = Rect{column, row, column + std::ssize(values), row + 1}.placed_in(place);
      heights.for_each_block(run, [&](Rect part) {
        visit_unsigned(heights.view().window(part), [&](auto typed) {
          std::transform(typed.row(0), typed.row(0) + part.width(), &values[part.left - run.left],
                         typed.row(0), std::plus());
        });
      });
    });
  });
  return census;
}

Heights heights_to_fill(Extent cells, std::uint64_t grains, const runtime::Ranks& ranks) {
  check_extent(cells);
  std::uint64_t total = 0;
  check_grains(__builtin_mul_overflow(grains, cells.cells(), &total) ? UINT64_MAX : total);
  return make_heights(cells, grains, ranks);
}

void fill(RawView heights, std::uint64_t grains) {
  visit_unsigned(heights, [&](auto typed) {
    for (Index row = 0; row < typed.height(); ++row) std::fill_n(typed.row(row), typed.width(), grains);
  });
}

struct NamedStart {
  std::string_view name;
  Heights (*make)(Extent, const runtime::Ranks&);
};

constexpr std::array kNamedStarts{NamedStart{"4partout", four_everywhere},
                                  NamedStart{"DIM", lattice_of_piles}, NamedStart{"alea", scattered_piles},
                                  NamedStart{"big", big_pile}, NamedStart{"spirals", spirals}};

}  // namespace

std::vector<std::string> start_names() {
  std::vector<std::string> names;
  names.reserve(kNamedStarts.size());
  for (const NamedStart& start : kNamedStarts) names.emplace_back(start.name);
  return names;
}

Heights named_start(const std::string& name, Extent cells, const runtime::Ranks& ranks) {
  check_extent(cells);
  for (const NamedStart& start : kNamedStarts) {
    if (start.name == name) return start.make(cells, ranks);
  }
  throw InputError(
      fmt::format("There is no start '{}'; choose from {}.", name, fmt::join(start_names(), ", ")));
}

Heights filled_start(Extent cells, std::uint64_t grains, const runtime::Ranks& ranks) {
  Heights heights = heights_to_fill(cells, grains, ranks);
  if (grains > 0) heights.for_each_block([&](Rect block) { fill(heights.view().window(block), grains); });
  return heights;
}

Heights filled_start(runtime::Session& session, Extent cells, std::uint64_t grains) {
  Heights heights = heights_to_fill(cells, grains, session.ranks());
  if (grains == 0) return heights;
  heights.for_each_slice(session, "sandpile_fill",
                         [&](Rect slice) { fill(heights.view().window(slice), grains); });
  // A session that skips kernels has skipped those too.
  heights.for_each_block([&](Rect block) { set_height(heights.view(), block.top, block.left, grains); });
  return heights;
}

Heights read_start(const std::filesystem::path& path, const runtime::Ranks& ranks) {
  const auto reader = io::open_array(path);
  return read_start(*reader, reader->list_bounds().value_or(Rect::of(reader->extent())), ranks);
}

Heights read_start(io::ArrayReader& reader, Rect grid, const runtime::Ranks& ranks) {
  const Rect box = reader.list_bounds().value_or(Rect::of(reader.extent()));
  if (box.clipped(grid) != box) {
    throw InputError(
        fmt::format("The input has x from {} to {} and y from {} to {}, but the grid has x from {} to {} and "
                    "y from {} to {}.",
                    box.left, box.right - 1, box.top, box.bottom - 1, grid.left, grid.right - 1, grid.top,
                    grid.bottom - 1));
  }
  // Most starts fit the narrowest cells, and are read only once. A list may name a cell many times.
  Heights heights = make_heights(grid.extent(), 0, ranks);
  const Census census = add_input(reader, box.relative_to(grid), heights);
  check_grains(census.grains);
  const std::uint64_t tallest = reader.list_bounds() ? census.grains : census.tallest;
  if (bytes_to_hold(tallest_reachable(Order::asynchronous, tallest)) > heights.cell_bytes()) {
    heights = {};
    heights = make_heights(grid.extent(), tallest, ranks);
    add_input(reader, box.relative_to(grid), heights);
  }
  if (!reader.list_bounds()) return heights;
  const Index bytes =
      bytes_to_hold(tallest_reachable(Order::asynchronous, find_tallest(ranks, heights.view())));
  return bytes < heights.cell_bytes() ? converted(heights.view(), bytes, ranks) : std::move(heights);
}

Heights with_pile(Heights heights, std::uint64_t grains, const runtime::Ranks& ranks) {
  return with_pile(std::move(heights), grains, ranks, 1);
}

Heights with_pile(Heights heights, std::uint64_t grains, const runtime::Ranks& ranks, Index layers) {
  const Extent cells = heights.extent();
  const Index row = layers / 2 * (cells.height / layers) + cells.height / layers / 2;
  heights.distribute(ranks);
  auto census = heights.sum<Census>([&](Rect block) { return take_census(heights.view().window(block)); });
  const bool empty = census.grains == 0;
  check_grains((census += {.grains = grains}).grains);

  const bool holds_centre = heights.find(row, cells.width / 2) != nullptr;
  const std::uint64_t centre =
      grains + ranks.maximum(holds_centre ? height_at(heights.view(), row, cells.width / 2) : 0);
  if (bytes_to_hold(centre) > heights.cell_bytes()) {
    heights =
        empty ? make_heights(cells, centre, ranks) : converted(heights.view(), bytes_to_hold(centre), ranks);
  }
  if (holds_centre) set_height(heights.view(), row, cells.width / 2, centre);
  return heights;
}

}  // namespace scree::sandpile
