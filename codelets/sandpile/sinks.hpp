// Says which cells of a rectangle are sinks. It is a window onto a bit mask, which it does not own.
#pragma once

#include <bit>
#include <cstdint>

#include "scree/geometry/view.hpp"

namespace scree::sandpile {

class Sinks {
 public:
  static constexpr Index kWordBits = 64;

  // A rectangle with no sinks.
  Sinks() = default;
  // Bit c mod 64 of a row's word c / 64 is set for a sink in column c.
  Sinks(const std::uint64_t* words, Index pitch, Rect window)
      : words_(words), pitch_(pitch), window_(window) {}

  // True if there is no mask. A window onto a mask gives false even if it holds no sink; `pruned` scans the
  // window, and drops the mask in that case.
  bool none() const { return words_ == nullptr; }
  Sinks window(Rect rect) const { return {words_, pitch_, rect.placed_in(window_)}; }
  Sinks pruned() const {
    for (Index row = 0; !none() && row < window_.height(); ++row) {
      if (find(row, 0, true) < window_.width()) return *this;
    }
    return {};
  }

  bool at(Index row, Index column) const {
    column += window_.left;
    return !none() && ((words_of(row)[column / kWordBits] >> (column % kWordBits)) & 1) != 0;
  }

  // These call `action(left, right)` for each run of sinks, or of other cells, in a row.
  template <class Action>
  void for_each_sink_run(Index row, const Action& action) const {
    if (!none()) for_each_run(row, true, action);
  }
  template <class Action>
  void for_each_live_run(Index row, const Action& action) const {
    none() ? action(Index{0}, window_.width()) : for_each_run(row, false, action);
  }

  // The words that hold a row of the window, which starts at bit `first_bit` of them.
  std::span<const std::uint64_t> words_in(Index row) const {
    return {words_of(row) + window_.left / kWordBits, words_of(row) + divide_up(window_.right, kWordBits)};
  }
  Index first_bit() const { return window_.left % kWordBits; }

  // Sets the sink cells to zero. `cells` must cover the same rectangle as this window.
  void clear(RawView cells) const {
    for (Index row = 0; !none() && row < cells.height(); ++row)
      for_each_run(row, true, [&](Index left, Index right) {
        clear_cells(cells.window({left, row, right, row + 1}));
      });
  }

 private:
  const std::uint64_t* words_of(Index row) const { return words_ + (window_.top + row) * pitch_; }

  // The first column from `column` on that is a sink, or is not one if `sink` is false. Returns the width if
  // there is none.
  Index find(Index row, Index column, bool sink) const {
    const std::uint64_t* words = words_of(row);
    for (Index at = window_.left + column; at < window_.right; at += kWordBits - at % kWordBits) {
      const std::uint64_t ahead = (sink ? words[at / kWordBits] : ~words[at / kWordBits]) >> (at % kWordBits);
      if (ahead != 0) return std::min(at + std::countr_zero(ahead), window_.right) - window_.left;
    }
    return window_.width();
  }

  template <class Action>
  void for_each_run(Index row, bool sink, const Action& action) const {
    for (Index left = find(row, 0, sink); left < window_.width();) {
      const Index right = find(row, left, !sink);
      action(left, right);
      left = find(row, right, sink);
    }
  }

  const std::uint64_t* words_ = nullptr;
  Index pitch_ = 0;
  Rect window_;
};

}  // namespace scree::sandpile
