// Which of a grid's cells are live, and how they are joined. The rest are sink, like all beyond an open side.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include "codelets/sandpile/sinks.hpp"
#include "scree/geometry/lattice.hpp"
#include "scree/io/mask.hpp"
#include "scree/runtime/ranks.hpp"

namespace scree::sandpile {

// A bit a cell, whole on every rank. Copies share the bits.
class Domain {
 public:
  // Makes the cells of a row live, from `left` up to `right`.
  using AddRun = std::function<void(Index row, Index left, Index right)>;

  // Every cell, of a grid of any size.
  Domain() = default;
  // The cells that `draw` adds. These throw InputError.
  Domain(Extent cells, const std::function<void(const AddRun&)>& draw);
  // The cells whose centres lie in the largest circle that fits round the grid's centre.
  static Domain disc(Extent cells);
  // The cells that io::read_mask takes. Only a list may be smaller than a given size.
  static Domain read(const std::filesystem::path& path, std::optional<Extent> cells = {},
                     const io::MaskOptions& options = {});

  // The same cells, on another lattice or with periodic sides. At first it is the square one, with open
  // sides.
  Domain joined(const Connectivity& connectivity) const;
  // With more sinks, each a row and a column. Throws InputError for one that is off the grid.
  Domain with_sinks(Extent cells, const std::vector<std::array<Index, 2>>& sinks) const;

  const Connectivity& connectivity() const { return connectivity_; }
  LatticeGraph graph(Extent cells) const { return {connectivity_, cells}; }
  bool is_open_square() const { return connectivity_.is_open_square(); }
  std::uint64_t tallest_stable() const { return connectivity_.degree() - 1; }
  // Whether every cell is live.
  bool is_rectangle() const { return words_ == nullptr; }
  bool has_sink() const { return !is_rectangle() || connectivity_.has_open_side(); }
  bool contains(Index row, Index column) const { return !sinks({}).at(row, column); }
  // Throws InputError unless it is a domain of that grid.
  void check_fits(Extent cells) const;

  // How far sand has to travel: the side of the largest square of live cells, or more where it can go round.
  Index breadth(Extent cells) const;
  bool same_from_left_and_right() const;
  bool same_from_top_and_bottom() const;
  bool is_own_transpose() const;

  // The same shape on a coarser grid. A cell is live only if all those nearest to it are, so walls remain.
  Domain shrunk(Extent cells) const;

  // As an open square grid that goes on for so many cells past each periodic side.
  Domain unrolled(Margins margins) const;

  Sinks sinks(Rect window) const { return {words_ ? words_->data() : nullptr, pitch(), window}; }
  // Zeroes the sinks.
  void clear_outside(RawView grid, const runtime::Ranks& ranks) const;

 private:
  Index pitch() const { return cells_ ? divide_up(cells_->width, Sinks::kWordBits) : 0; }
  Sinks all_sinks() const { return sinks(Rect::of(cells_.value_or(Extent{}))); }

  std::optional<Extent> cells_;
  std::shared_ptr<const std::vector<std::uint64_t>> words_;
  Index breadth_ = 0;
  Connectivity connectivity_;
};

}  // namespace scree::sandpile
