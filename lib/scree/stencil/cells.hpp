// What a field does that needs no cell type.
#pragma once

#include <filesystem>
#include <functional>

#include "scree/engine/distributed_grid.hpp"
#include "scree/stencil/shape.hpp"

namespace scree::stencil::detail {

class Cells;

// A simulation that has a field's cells in its tiles.
class TileHolder {
 public:
  virtual ~TileHolder() = default;
  virtual void get(const Cells& field, Triple place, std::span<std::byte> cell) = 0;
  // Brings the field up to date.
  virtual void synchronise() = 0;
  // The same, and gives up the tiles, so that the field may be changed.
  virtual void release() = 0;
};

using NumberOfCell = std::function<double(const std::byte* cell)>;

struct NamedNumber {
  std::string name;
  NumberOfCell number_of;
};

class Cells {
 public:
  // Rows count on through the layers.
  using RowAction = std::function<void(Index row, const std::byte* cells)>;

  // Zeros. Throws InputError for a bad size, or too little memory.
  Cells(Shape shape, Index cell_bytes, const runtime::Ranks& ranks);
  // In the caller's memory, which holds `block_of` the shape's grid.
  Cells(Shape shape, RawView block, const runtime::Ranks& ranks);
  static Cells read_npy(const std::filesystem::path& path, int dimensions, Index cell_bytes,
                        const runtime::Ranks& ranks,
                        const std::function<void(double number, std::byte* cell)>& store);
  static Rect block_of(Extent grid, const runtime::Ranks& ranks);

  const runtime::Ranks& ranks() const { return ranks_; }
  const Shape& shape() const { return shape_; }
  Index cell_bytes() const { return grid_.view().cell_bytes() / shape_.pencil(); }
  // Out of date while a simulation holds the tiles.
  const engine::DistributedView& grid() const { return grid_; }
  const engine::DistributedView& up_to_date() const;
  // This rank's cells.
  Piece block() const { return shape_.piece_of(grid_.block(), grid_.view().window(grid_.block())); }
  // Releases the simulation that held them before, if it is another. Null stands for none.
  void hand_to(TileHolder* holder);
  bool is_held_by(const TileHolder* holder) const { return holder_ == holder; }
  // It grows whenever they may have changed.
  Index version() const { return version_; }

  // Throws InputError if the place is not in the field.
  Triple checked(Place place) const;
  void get(Place place, std::span<std::byte> cell) const;
  void set(Place place, std::span<const std::byte> cell);
  void set_step(Index steps);
  // On the first rank: calls `action` with all cells in reading order, some at a time. All ranks then get
  // `state`.
  void scan(std::span<std::byte> state,
            const std::function<void(const std::byte* cells, Index count)>& action) const;
  void read_on_first(const RowAction& action) const;
  void write_npy(const std::filesystem::path& path, const NumberOfCell& number_of) const;
  void write_vtk(const std::filesystem::path& path, std::span<const NamedNumber> arrays) const;

  Index step = 0;  // what `at.step()` gives next

 private:
  // Rows of the field's own cells.
  void stream_to_first(const std::function<void(const Rows&)>& read) const;

  runtime::Ranks ranks_;
  Shape shape_;
  engine::DistributedGrid storage_;
  engine::DistributedView grid_;
  TileHolder* holder_ = nullptr;
  Index version_ = 0;
};

struct FieldList {
  std::vector<Cells*> written;
  std::vector<const Cells*> read = {};
};

// Gives every rank a cell of a field, from `get`, which does so for a cell of the field's grid.
void get_from_grid(const Shape& shape, Triple place, std::span<std::byte> cell,
                   const std::function<void(Index row, Index column, std::span<std::byte>)>& get);

}  // namespace scree::stencil::detail
