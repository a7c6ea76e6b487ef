#include "scree/stencil/cells.hpp"

#include <fmt/format.h>

#include <utility>

#include "scree/geometry/error.hpp"
#include "scree/io/npy.hpp"
#include "scree/io/vtk.hpp"

namespace scree::stencil::detail {

namespace {

Shape checked_shape(Shape shape, const runtime::Ranks& ranks) {
  constexpr Index kLongestSide = Index{1} << 30;
  ranks.check_same_call("the making of a field");
  if (!ranks.all(ranks.of_first(shape) == shape)) throw InputError("The ranks' fields differ in size.");
  if (Box::of(shape.size).empty() || std::ranges::max(shape.size) > kLongestSide) {
    throw InputError(fmt::format("A field's sides must be from 1 to 2^30, not {}.",
                                 fmt::join(std::span(shape.size).first(shape.dimensions), "x")));
  }
  return shape;
}

Blocks blocks_of(Extent grid, const runtime::Ranks& ranks) {
  return {grid, ranks.in_blocks().rank_grid(grid)};
}

std::string describe(Place place) {
  return fmt::format("{}row {}, column {}",
                     place.dimensions == 3 ? fmt::format("layer {}, ", place.layer) : "", place.row,
                     place.column);
}

void fill_numbers(const Rows& rows, Index row, const NumberOfCell& number_of, std::span<double> numbers) {
  const std::byte* cells = rows.row(row).row(0);
  for (Index column = 0; column < rows.extent.width; ++column)
    numbers[column] = number_of(cells + column * rows.cell_bytes);
}

}  // namespace

Cells::Cells(Shape shape, Index cell_bytes, const runtime::Ranks& ranks)
    : ranks_(ranks), shape_(checked_shape(shape, ranks)) {
  const Index pencil_bytes = shape.pencil() * cell_bytes;
  ranks.require_memory(static_cast<double>(shape.grid().cells()) * static_cast<double>(pencil_bytes),
                       "The field");
  ranks.together(
      [&] { storage_ = engine::DistributedGrid(shape.grid(), pencil_bytes, {ranks.in_blocks()}); });
  grid_ = storage_;
}

Cells::Cells(Shape shape, RawView block, const runtime::Ranks& ranks)
    : ranks_(ranks), shape_(checked_shape(shape, ranks)) {
  const Rect place = block_of(shape.grid(), ranks);
  ranks.together([&] {
    if (place.empty()) return;
    if (block.extent() != place.extent() || block.pitch() < block.width() || block.row(0) == nullptr) {
      throw InputError(fmt::format(
          "The memory to wrap must hold {} cells, in rows that don't overlap.",
          fmt::join(std::span<const Index>(shape.box_of(place).extent()).first(shape.dimensions), "x")));
    }
  });
  grid_ = {block.placed_at(place, shape.grid()), ranks.in_blocks(), blocks_of(shape.grid(), ranks), place};
}

Rect Cells::block_of(Extent grid, const runtime::Ranks& ranks) {
  return blocks_of(grid, ranks).of(ranks.rank());
}

Cells Cells::read_npy(const std::filesystem::path& path, int dimensions, Index cell_bytes,
                      const runtime::Ranks& ranks, const std::function<void(double, std::byte*)>& store) {
  ranks.check_same_call("read_npy");
  std::optional<io::NpyReader> reader;
  ranks.together([&] { reader.emplace(io::InputFile(path), dimensions); });
  const Index height = reader->extent().height / reader->layers();
  Cells cells({{reader->extent().width, height, reader->layers()}, dimensions}, cell_bytes, ranks);
  ranks.together([&] {
    const Piece block = cells.block();
    reader->read_reals([&](Index row, Index column, std::span<const double> numbers) {
      for (const double number : numbers) {
        if (const Triple place{column++, row % height, row / height}; block.where.contains(place))
          store(number, block.at(place));
      }
    });
  });
  return cells;
}

void Cells::hand_to(TileHolder* holder) {
  ++version_;
  if (TileHolder* before = std::exchange(holder_, holder); before != nullptr && before != holder)
    before->release();
}

const engine::DistributedView& Cells::up_to_date() const {
  if (holder_ != nullptr) holder_->synchronise();
  return grid_;
}

Triple Cells::checked(Place place) const {
  const auto [width, height, layers] = shape_.size;
  if (place.dimensions != shape_.dimensions || !Box::of(shape_.size).contains(triple_of(place))) {
    throw InputError(fmt::format("There is no cell at {}, in a field {} wide and {} high{}.", describe(place),
                                 width, height,
                                 shape_.is_flat() ? "" : fmt::format(", with {} layers", layers)));
  }
  return triple_of(place);
}

void get_from_grid(const Shape& shape, Triple place, std::span<std::byte> cell,
                   const std::function<void(Index, Index, std::span<std::byte>)>& get) {
  if (shape.is_flat()) return get(place[kRows], place[kColumns], cell);
  std::vector<std::byte> pencil(shape.pencil() * cell.size());
  get(place[kLayers], place[kRows], pencil);
  std::copy_n(&pencil[place[kColumns] * cell.size()], cell.size(), cell.begin());
}

void Cells::get(Place place, std::span<std::byte> cell) const {
  if (ranks_.several()) ranks_.check_same_call("the get of " + describe(place));
  if (holder_ != nullptr) return holder_->get(*this, checked(place), cell);
  get_from_grid(shape_, checked(place), cell, std::bind_front(&engine::DistributedView::get, &grid_));
}

void Cells::set(Place place, std::span<const std::byte> cell) {
  const Triple at = checked(place);
  hand_to(nullptr);
  if (const Piece own = block(); own.where.contains(at)) std::copy(cell.begin(), cell.end(), own.at(at));
}

void Cells::set_step(Index steps) {
  if (steps < 0 || steps > Index{1} << 62) throw InputError("A field's step must be from 0 to 2^62.");
  hand_to(nullptr);
  step = steps;
}

void Cells::scan(std::span<std::byte> state,
                 const std::function<void(const std::byte*, Index)>& action) const {
  ranks_.check_same_call("reduce");
  engine::scan_on_first({.read = {up_to_date()}, .whole_rows = false},
                        [&](Rect part, std::span<const RawView> grids) {
                          for (Index row = 0; row < part.height(); ++row)
                            action(grids[0].window(part).row(row), part.width() * shape_.pencil());
                        });
  ranks_.broadcast(state);
}

void Cells::stream_to_first(const std::function<void(const Rows&)>& read) const {
  up_to_date().stream_to_first([&](const Rows& grid) {
    const Index width = shape_.size[kColumns];
    const Index in_turn = shape_.is_flat() ? 1 : shape_.size[kRows];
    read({{width, grid.extent.height * in_turn}, cell_bytes(), [&](Index row) {
            return RawView(grid.row(row / in_turn).row(0) + row % in_turn * grid.cell_bytes, {width, 1},
                           width, cell_bytes());
          }});
  });
}

void Cells::read_on_first(const RowAction& action) const {
  ranks_.check_same_call("read_rows");
  stream_to_first([&](const Rows& rows) {
    for (Index row = 0; row < rows.extent.height; ++row) action(row, rows.row(row).row(0));
  });
}

void Cells::write_npy(const std::filesystem::path& path, const NumberOfCell& number_of) const {
  ranks_.check_same_call("write_npy");
  stream_to_first([&](const Rows& rows) {
    const auto fill_row = [&](Index row, std::span<double> numbers) {
      fill_numbers(rows, row, number_of, numbers);
    };
    const auto [width, height, layers] = shape_.size;
    shape_.is_flat() ? io::write_npy(path, rows.extent, fill_row)
                     : io::write_npy(path, {width, height}, layers, fill_row);
  });
}

void Cells::write_vtk(const std::filesystem::path& path, std::span<const NamedNumber> arrays) const {
  ranks_.check_same_call(fmt::format("write_vtk of {} arrays", arrays.size()));
  std::vector<std::string> names;
  for (const NamedNumber& array : arrays) names.push_back(array.name);
  std::optional<io::VtkImageWriter> file;
  ranks_.on_first([&] { file.emplace(path, shape_.size, names); });
  for (const NamedNumber& array : arrays) {
    stream_to_first([&](const Rows& rows) {
      file->add_array(
          [&](Index row, std::span<double> numbers) { fill_numbers(rows, row, array.number_of, numbers); });
    });
  }
  ranks_.on_first([&] { file->commit(); });
}

}  // namespace scree::stencil::detail
