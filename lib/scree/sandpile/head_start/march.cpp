#include "scree/sandpile/head_start/march.hpp"

#include <algorithm>
#include <atomic>
#include <stdexcept>
#include <vector>

#include "codelets/sandpile/counts.hpp"
#include "scree/geometry/transpose.hpp"
#include "scree/runtime/slices.hpp"

namespace scree::sandpile {
namespace {

// Each row needs the last, so the workers share a band of rows by its columns. A count depends on one more
// column each way with each row, so their shares overlap by the band's depth.
class March {
 public:
  March(const Fold& fold, std::span<const std::uint64_t> top_row) : fold_(fold) {
    std::copy_n(top_row.begin(), width_, entering_.here.begin());
  }

  // `grids` are the start, the result and the odometer.
  void take_band(runtime::Session* session, Rect band, std::span<const RawView> grids) {
    band.left = fold_.row_of(band, band.top).left;
    const auto take = [&](Rect slice) { take_share(transposed(slice), grids); };
    session != nullptr ? runtime::for_each_slice(*session, "sandpile_count", transposed(band), take)
                       : take(transposed(band));
    std::swap(entering_, leaving_);
  }

  bool adds_up() const { return adds_up_; }

 private:
  using Row = std::vector<std::uint64_t>;
  struct TwoRows {
    Row above, here;
  };

  void take_share(Rect share, std::span<const RawView> grids) {
    const Rect reach = share.grown({share.height(), 0, share.height(), 0}).clipped(grids[0].bounds());
    const auto at = [&](Row& counts, Index column) { return &counts[column - reach.left + 1]; };
    Row above(reach.width() + 2);
    Row here = above;
    Row below = above;
    Row start = above;
    std::copy_n(&entering_.above[reach.left], reach.width(), &above[1]);
    std::copy_n(&entering_.here[reach.left], reach.width(), &here[1]);
    for (Index row = share.top; row < share.bottom; ++row) {
      const Rect own = fold_.row_of(share, row);
      if (own.empty()) return;
      std::copy_n(at(here, own.left), own.width(), &grids[2].as<std::uint64_t>()(row, own.left));

      const Rect cells = fold_.row_of(reach, row);
      if (fold_.diagonal && cells.left == row) *at(here, row - 1) = *at(above, row);
      if (fold_.across && cells.right == width_) *at(here, width_) = *at(here, fold_.kept_column(width_));
      convert_heights(grids[0].window(cells), View(start.data(), cells.extent()));
      convert_heights(grids[1].window(cells), View(at(below, cells.left), cells.extent()));
      march_row(at(above, cells.left), at(here, cells.left), start.data(),
                {at(below, cells.left), at(below, cells.right)});

      // Where the next count is already known, the equation is a check.
      if (fold_.diagonal && own.left == row && *at(below, row) != *at(here, row + 1)) adds_up_ = false;
      for (Index column = own.left; row + 1 == fold_.kept().height && column < own.right; ++column) {
        const std::uint64_t beyond = fold_.down ? *at(fold_.axis_row() < 0 ? here : above, column) : 0;
        if (*at(below, column) != beyond) adds_up_ = false;
      }
      above.swap(here);
      here.swap(below);
    }
    std::copy_n(at(above, share.left), share.width(), &leaving_.above[share.left]);
    std::copy_n(at(here, share.left), share.width(), &leaving_.here[share.left]);
  }

  const Fold fold_;
  const Index width_ = fold_.kept().width;
  TwoRows entering_{Row(width_), Row(width_)};
  TwoRows leaving_ = entering_;
  std::atomic<bool> adds_up_ = true;
};

}  // namespace

void march(runtime::Session* session, const Fold& fold, RawView start, RawView result,
           std::span<const std::uint64_t> top_row, const Odometer& odometer) {
  const runtime::Ranks& ranks = odometer.ranks();
  const Index workers = session != nullptr ? session->workers() : 1;
  const Index depth = std::clamp<Index>(start.width() / (16 * workers), 128, 256);
  March marching(fold, top_row);
  engine::scan_on_first({{{start, ranks}, {result, ranks}}, odometer}, [&](Rect rows, auto grids) {
    for (Index top = rows.top; top < rows.bottom; top += depth)
      marching.take_band(session, {0, top, rows.right, std::min(top + depth, rows.bottom)}, grids);
    if (!marching.adds_up())
      throw std::logic_error("The result is not the start after whole topplings; this is a bug in Scree.");
  });
}

}  // namespace scree::sandpile
