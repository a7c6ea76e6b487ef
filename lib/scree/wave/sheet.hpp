// A membrane or a plate: its shape, and its heights at two times.
#pragma once

#include <filesystem>
#include <string_view>

#include "codelets/wave/point.hpp"
#include "scree/engine/distributed_grid.hpp"
#include "scree/io/mask.hpp"
#include "scree/wave/medium.hpp"

namespace scree::wave {

struct Place {
  Index row = 0;
  Index column = 0;
  bool operator==(const Place&) const = default;
};

enum class Outline { rectangle, disc, other };

class Sheet {
 public:
  // Flat and at rest, with points from 0 to `intervals` on each axis. Throws InputError if a side is below 2
  // or the memory can't be had.
  explicit Sheet(Extent intervals, const runtime::Ranks& ranks = {});
  // A plate may be held in other ways than a membrane is.
  Sheet(Extent intervals, Edges edges, const runtime::Ranks& ranks = {});

  // With several ranks, each has only its own block of points, and all must make the same calls.
  const runtime::Ranks& ranks() const { return points_.ranks(); }
  const engine::DistributedView& grid() const { return points_; }
  // Calls `action(Place)` for this rank's points within `region`, in reading order.
  template <class Action>
  void for_each_point(Rect region, const Action& action) const {
    points_.for_each_block(region, [&](Rect block) {
      for (Index row = block.top; row < block.bottom; ++row) {
        for (Index column = block.left; column < block.right; ++column) action(Place{row, column});
      }
    });
  }

  Extent intervals() const { return {points_.extent().width - 1, points_.extent().height - 1}; }
  Outline outline() const { return outline_; }
  Edges edges() const { return edges_; }
  // All the points if the edges are free, and else those within them.
  Rect moving_bounds() const { return points().bounds().grown(edges_ == Edges::free ? 0 : -1); }

  // The four edges must stay zero unless they are free, and clamped points clamped.
  View<Point> points() const { return points_.view(); }

  // Neither on a held edge nor clamped. The first is false for another rank's point.
  bool moves(Place place) const;
  bool moves_anywhere(Place place) const { return !ranks().all(!moves(place)); }

  // Throws InputError, which calls the place `what`, if it is outside the grid or clamped.
  void check_holds(Place place, std::string_view what) const;

  // The point that moves nearest to these fractions of the height and the width. Throws InputError if none
  // does.
  Place moving_point_near(double down, double across) const;

  // A copy that each rank has whole.
  Sheet gathered() const;

  // These clamp all points outside the largest disc, or where a picture is dark or an array is zero. They
  // throw InputError if the edges are free.
  void cut_round();
  void cut_to_mask(const std::filesystem::path& path, const io::MaskOptions& options = {});
  // The same where `is_live` says no. It is asked only about this rank's points.
  void cut_to(const std::function<bool(Place)>& is_live);

  // For programs written against 0.2.0.
  Rect own_rows() const { return points_.block(); }

 private:
  void check_can_be_cut() const;
  void clamp(Place place);

  engine::DistributedGridOf<Point> points_;
  Outline outline_ = Outline::rectangle;
  Edges edges_;
};

// Throws InputError if the medium is unstable, or can't be held as this sheet is.
void check(const Sheet& sheet, const Medium& medium);

// No mode's eigenvalue, as `eigenfrequency` takes it, is lower. A free plate's rigid motions don't count.
double least_eigenvalue(const Sheet& sheet, const Medium& medium);

// What the steps conserve, without losses: half the sum of mass times (now - before)^2 over the points, and
// of c times the products of the two times' strains. A membrane's strains are the differences between
// neighbours.
double energy(const Sheet& sheet, const Medium& medium);

// The largest size of a height, less a free plate's drift.
double amplitude(const Sheet& sheet);

}  // namespace scree::wave
