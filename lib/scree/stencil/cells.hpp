// What a Field does that needs no cell type.
#pragma once

#include <filesystem>
#include <functional>

#include "scree/engine/distributed_grid.hpp"

namespace scree::stencil::detail {

// A simulation that has a field's cells in its tiles.
class TileHolder {
 public:
  virtual ~TileHolder() = default;
  virtual void get(Index row, Index column, std::span<std::byte> cell) = 0;
  // Brings the field up to date.
  virtual void synchronise() = 0;
  // The same, and gives up the tiles, so that the field may be changed.
  virtual void release() = 0;
};

class Cells {
 public:
  using RowAction = std::function<void(Index row, const std::byte* cells)>;

  // Zeros. Throws InputError for a bad size, or too little memory.
  Cells(Extent extent, Index cell_bytes, const runtime::Ranks& ranks);
  // In the caller's memory, which holds `block_of`.
  Cells(Extent extent, RawView block, const runtime::Ranks& ranks);
  static Cells read_npy(const std::filesystem::path& path, Index cell_bytes, const runtime::Ranks& ranks,
                        const std::function<void(double number, std::byte* cell)>& store);
  static Rect block_of(Extent extent, const runtime::Ranks& ranks);

  const runtime::Ranks& ranks() const { return ranks_; }
  // Out of date while a simulation holds the tiles.
  const engine::DistributedView& grid() const { return grid_; }
  // Releases the simulation that held them before, if it is another. Null stands for none.
  void hand_to(TileHolder* holder);
  bool is_held_by(const TileHolder* holder) const { return holder_ == holder; }

  void get(Index row, Index column, std::span<std::byte> cell) const;
  void set(Index row, Index column, std::span<const std::byte> cell);
  // On the first rank: calls `action` with all cells in reading order, some at a time. All ranks then get
  // `state`.
  void scan(std::span<std::byte> state,
            const std::function<void(const std::byte* cells, Index count)>& action) const;
  void read_on_first(const RowAction& action) const;
  void write_npy(const std::filesystem::path& path,
                 const std::function<double(const std::byte* cell)>& number_of) const;

 private:
  void check_holds(Index row, Index column) const;
  const engine::DistributedView& up_to_date() const;

  runtime::Ranks ranks_;
  engine::DistributedGrid storage_;
  engine::DistributedView grid_;
  TileHolder* holder_ = nullptr;
};

}  // namespace scree::stencil::detail
