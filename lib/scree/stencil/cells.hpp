// What a Field does that needs no cell type.
#pragma once

#include <filesystem>

#include "scree/geometry/grid.hpp"
#include "scree/runtime/ranks.hpp"

namespace scree::stencil::detail {

class Cells {
 public:
  using RowAction = std::function<void(Index row, const std::byte* cells)>;

  // Zeros. Throws InputError for a bad size, or too little memory.
  Cells(Extent extent, Index cell_bytes, const runtime::Ranks& ranks);
  static Cells read_npy(const std::filesystem::path& path, Index cell_bytes, const runtime::Ranks& ranks,
                        const std::function<void(double number, std::byte* cell)>& store);

  const runtime::Ranks& ranks() const { return ranks_; }
  RawView view() const { return grid_.view(); }
  Rect own_rows() const { return ranks_.own_rows(grid_.extent()); }

  void get(Index row, Index column, std::span<std::byte> cell) const;
  void set(Index row, Index column, std::span<const std::byte> cell);

  // Each row where it lies, from the top. `state` passes from rank to rank, and all end with the last.
  void relay_rows(std::span<std::byte> state, const RowAction& action) const;
  void read_on_first(const RowAction& action) const;
  void write_npy(const std::filesystem::path& path,
                 const std::function<double(const std::byte* cell)>& number_of) const;

 private:
  std::byte* place_of(Index row, Index column) const;

  runtime::Ranks ranks_;
  RawGrid grid_;
};

}  // namespace scree::stencil::detail
