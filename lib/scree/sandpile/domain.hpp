// Which of a grid's cells are live. The rest are sink, like the ring round the grid.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include "codelets/sandpile/sinks.hpp"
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

  bool is_rectangle() const { return words_ == nullptr; }
  bool contains(Index row, Index column) const { return !sinks({}).at(row, column); }
  // Throws InputError unless it is a domain of that grid.
  void check_fits(Extent cells) const;

  // The side of the largest square of live cells, which bounds how far sand has to travel.
  Index breadth(Extent cells) const {
    return is_rectangle() ? std::min(cells.width, cells.height) : breadth_;
  }
  bool same_from_left_and_right() const;
  bool same_from_top_and_bottom() const;
  bool is_own_transpose() const;

  // The same shape on a coarser grid. A cell is live only if all those nearest to it are, so walls remain.
  Domain shrunk(Extent cells) const;

  Sinks sinks(Rect window) const { return {words_ ? words_->data() : nullptr, pitch(), window}; }
  // Zeroes the sinks.
  void clear_outside(RawView grid, const runtime::Ranks& ranks) const;

 private:
  Index pitch() const { return cells_ ? divide_up(cells_->width, Sinks::kWordBits) : 0; }
  Sinks all_sinks() const { return sinks(Rect::of(cells_.value_or(Extent{}))); }

  std::optional<Extent> cells_;
  std::shared_ptr<const std::vector<std::uint64_t>> words_;
  Index breadth_ = 0;
};

}  // namespace scree::sandpile
