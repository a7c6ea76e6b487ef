// The rows that a pass has in flight, and what lies beyond their tile's sides.
//
// The rows of a tile are numbered in reading order, through all its layers, so a rule's neighbours lie within
// a fixed reach of its own row. Level 0 is the tile as it comes, and level n is the tile after n steps. A new
// row takes the place of the one that its step has just finished with, which is still in the L1 cache.
#pragma once

#include "scree/stencil/line.hpp"
#include "scree/stencil/shape.hpp"

namespace scree::stencil::detail {

inline constexpr Index kWavefrontRows = 8;
inline constexpr Index kSolidWavefrontRows = 16;

struct Row {
  Index row;
  Index layer;
};

class Ring {
 public:
  // Without `memory`, it can only tell its size.
  Ring(const Form& form, Triple padded, Index steps, std::byte* memory = nullptr);

  Index bytes() const {
    return (lines_ + kSpareLines) * layout_.bytes() + read_only_lines_ * read_only_.bytes();
  }
  const LineLayout& layout() const { return layout_; }
  // The rows and layers that go through all the steps together.
  Row wavefront() const { return wavefront_; }

  // That row's line, and then those of up to a wavefront's next rows.
  std::byte* const* lines_from(Row row, Index level) const {
    return &places_[(number_of(row) + reach_ + (steps_ - level) * (reach_ + kRowsAtOnce)) % lines_];
  }
  std::byte* spare_line() const { return layout_.line(memory_, lines_ + kSpareLines - 1); }

  // Whether all of a row's neighbours along that axis lie in the tile.
  bool is_inner(Axis axis, Index index) const {
    return index >= radii_[axis] && index < size_[axis] - radii_[axis];
  }
  // Sets the lines of the work on that row. Those of an inner row also serve the next inner rows.
  void point_at(Row row, Index level, RowWork& work);

  // Fixed margins never change, so they are filled once, if the pass reads that far.
  void fill_outside(const Box& read);
  void fill_margins(std::byte* line) const;
  void take_in(const Piece& piece, Row row, Index left, Index right) const;
  // `pieces` must cover the row.
  void take_in_read_only(std::span<const Piece> pieces, Row row) const;

 private:
  static constexpr Index kSpareLines = 5;  // one beyond each side of the rows and the layers, and one more

  Index number_of(Row row) const { return row.layer * layer_lines_ + row.row; }
  std::byte* outside_line(Axis axis, bool after) const {
    return layout_.line(memory_, lines_ + static_cast<Index>(side_of(axis, after)) - 2);
  }
  std::byte* const* read_only_lines_from(Row row) const {
    return &read_only_places_[reach_ + number_of(row) % read_only_lines_];
  }
  // A table of the lines round a row, as `line_of` gives them.
  template <class LineOf>
  Lines tabulate(std::vector<std::byte*>& table, Row row, Index pitch, const LineOf& line_of) const;

  const Form& form_;
  const Triple size_;
  const Triple radii_ = form_.radii();
  const Index steps_;
  // A solid tile's wavefront has several layers, so that most of what a step reads is still in the L2 cache.
  const Row wavefront_ = form_.dimensions == 2
                             ? Row{kWavefrontRows, 1}
                             : Row{kSolidWavefrontRows, std::max<Index>(4, 2 * form_.radius)};
  // Its rows move up with each step, and must not meet the layer before, whose last rows are not done yet.
  const Index layer_lines_ = size_[kRows] + steps_ * (form_.radius + kRowsAtOnce);
  const Index reach_ = radii_[kLayers] * layer_lines_ + radii_[kRows];
  const Index lines_ = form_.dimensions == 2 ? kWavefrontRows + steps_ * (2 * reach_ + kRowsAtOnce)
                                             : (wavefront_.layer + 2 * steps_ * form_.radius) * layer_lines_;
  const Index read_only_lines_ = form_.dimensions == 2
                                     ? kWavefrontRows + (steps_ + 1) * reach_
                                     : (wavefront_.layer + (steps_ + 1) * form_.radius) * layer_lines_;
  const LineLayout layout_{form_.cell, size_[kColumns], form_.radius};
  const LineLayout read_only_{form_.read_only, size_[kColumns], form_.radius};
  std::byte* const memory_;
  // The rings' lines, and on past their ends, so that a wavefront needs no wrapping.
  std::vector<std::byte*> places_;
  std::vector<std::byte*> read_only_places_;
  std::vector<std::byte*> near_;
  std::vector<std::byte*> read_only_near_;
};

}  // namespace scree::stencil::detail
