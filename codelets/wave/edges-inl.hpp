// A plate's edges, as point.hpp states them. They are made after the other points of the same level.

#if defined(SCREE_WAVE_EDGES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SCREE_WAVE_EDGES_INL
#undef SCREE_WAVE_EDGES_INL
#else
#define SCREE_WAVE_EDGES_INL
#endif

#include <hwy/highway.h>

#include "codelets/wave/window-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::wave::HWY_NAMESPACE {

HWY_INLINE Vector with_viscosity(Vector viscosity, Vector now, Vector before) {
  return fused(viscosity, hn::Sub(now, before), now);
}

// The twists of four free edges: a vector for each slot of two rows, and for each row of two columns.
inline Index twist_doubles(Index slots, Index rows) { return 2 * (slots + rows) * kLanes; }

// A side column is made with whole vectors, of which one lane is kept. Storing just that lane would stall the
// next load of the vector.
template <class Layout>
class PlateEdges {
 public:
  PlateEdges(const TileJob& job, const Layout& window, double* twists)
      : weights_(job.weights),
        window_(window),
        last_{job.padded.width - 1, job.padded.height - 1},
        columns_{window.place_of(0, 0), window.place_of(last_.width, 0)},
        twists_(twists) {
    // A halo stops short only at the sheet's edge. Where it doesn't, its outermost points don't matter.
    const Rect reached = job.tile.where.grown(2 * job.steps);
    has_row_ = {reached.top < 0, job.padded.height < reached.bottom};
    has_column_ = {reached.left < 0, job.padded.width < reached.right};
    if (!weights_.is_plate || weights_.edges == Edges::supported) has_row_ = {};
    if (is_free()) std::fill_n(twists, twist_doubles(window.reach, job.padded.height), 0.0);
  }

  Rect rows_made() const { return {0, has_row_[0] ? 0 : 1, 0, last_.height + (has_row_[1] ? 1 : 0)}; }

  // The first slot from `first` on that has a side column.
  Index next_column(Index first) const {
    Index next = INT64_MAX;
    for (const int side : {0, 1}) {
      const Index slot = window_.place_of(columns_[side], first).slot;
      if (has_column_[side] && slot >= first) next = std::min(next, slot);
    }
    return next;
  }

  HWY_NOINLINE void make_level(Index level, Rect part, bool starts_row) const {
    if (level % 2 == 0 && !is_free()) return;
    if (part.top == 0) make_row(0, level, part, starts_row);
    if (part.bottom > last_.height) make_row(1, level, part, starts_row);
    for (const int side : {0, 1}) {
      const auto [slot, lane] = window_.place_of(columns_[side], part.left);
      if (has_column_[side] && slot >= part.left && slot < part.right)
        make_column(side, level, part, slot, lane);
    }
  }

 private:
  static constexpr Index kSlot = Layout::kSlot;

  // One level's arithmetic. Points are given by the address of their slot. It is a copy, since the compiler
  // must assume that a store changes any double that is not local.
  struct Formulas {
    HWY_INLINE Vector z(const double* at) const {
      return is_viscous ? with_viscosity(viscosity, load(at + now), load(at + kLanes - now)) : load(at + now);
    }
    HWY_INLINE Vector moment(const double* at, Index along) const {
      return hn::Mul(bending, fused(splat(-2), z(at), hn::Add(z(at - along), z(at + along))));
    }
    HWY_INLINE Vector twist(const double* at, Index inward, Vector moment) const {
      return fused(stretching, moment, hn::Mul(twisting, hn::Sub(z(at + inward), z(at))));
    }
    HWY_INLINE static Vector force(const double* at, Index inward, const double* twist) {
      return fused(splat(2), hn::Sub(load(at + inward + Layout::kMoment), load(at + Layout::kMoment)),
                   fused(splat(-2), load(twist), hn::Add(load(twist - kLanes), load(twist + kLanes))));
    }
    // Adding zero hides the sign of a zero, which a coupling of zero may have changed.
    HWY_INLINE static Vector next(Vector coupling, Vector force, Vector rest) {
      return fused(coupling, force, hn::Add(rest, splat(0)));
    }

    Vector viscosity, bending, stretching, twisting;
    bool is_viscous;
    Index now;
  };

  HWY_INLINE Formulas formulas_for(Index level) const {
    const double poisson = weights_.poisson;
    return {splat(weights_.viscosity), splat(1 - poisson),      splat(1 + poisson),
            splat(2 * (1 - poisson)),  weights_.viscosity != 0, ((level - 1) >> 1 & 1) * kLanes};
  }

  bool is_free() const { return weights_.edges == Edges::free; }
  double* row_twist(int side, Index slot) const { return twists_ + (side * window_.reach + slot) * kLanes; }
  double* column_twist(int side, Index row) const { return row_twist(2, side * (last_.height + 1) + row); }

  HWY_INLINE void make_row(int side, Index level, Rect part, bool starts_row) const {
    const Formulas formulas = formulas_for(level);
    const Vector own = splat(weights_.own);
    const Vector memory = splat(weights_.memory);
    const Index inward = side == 0 ? kSlot : -kSlot;
    const Index stride = window_.stride;
    const bool free = is_free();
    double* at = window_.at(0, side * last_.height, part.left);
    double* twist = row_twist(side, part.left);
    const double* coupling = window_.couplings + part.left * kLanes;
    for (Index slots = part.width(); slots > 0; --slots, at += stride, twist += kLanes, coupling += kLanes) {
      if (level % 2 == 0) {
        double* before = at + kLanes - formulas.now;
        const Vector rest = fused_minus(own, load(at + formulas.now), hn::Mul(memory, load(before)));
        store(formulas.next(load(coupling), formulas.force(at, inward, twist), rest), before);
      } else if (free) {
        const Vector moment = hn::IfThenZeroElse(is_zero(load(coupling)), formulas.moment(at, stride));
        store(moment, at + Layout::kMoment);
        store(formulas.twist(at, inward, moment), twist);
      } else {
        store(hn::Mul(splat(2), formulas.z(at + inward)), at + Layout::kMoment);
      }
    }
    if (!free || !starts_row || level % 2 == 0) return;
    for (const Index slot : {part.left, part.left + 1})
      store(turned<1>(load(row_twist(side, slot))), row_twist(side, slot + window_.slots));
  }

  HWY_INLINE void make_column(int side, Index level, Rect part, Index slot, Index lane) const {
    const Formulas formulas = formulas_for(level);
    const auto is_edge = hn::Eq(hn::Iota(Tag(), 0), splat(static_cast<double>(lane)));
    const auto keep = [&](Vector value, double* to)
                          HWY_ATTR { store(hn::IfThenElse(is_edge, value, load(to)), to); };
    const Index inward = side == 0 ? window_.stride : -window_.stride;
    double* const first = window_.at(0, 0, slot);
    double* const twists = column_twist(side, 0);
    const auto for_each_row = [&](const auto& at_corner, const auto& between) HWY_ATTR {
      const Index end = std::min(part.bottom, last_.height);
      if (part.top == 0) at_corner(0, first, twists);
      for (Index row = std::max<Index>(part.top, 1); row < end; ++row)
        between(first + row * kSlot, twists + row * kLanes);
      if (part.bottom > end) at_corner(1, first + end * kSlot, twists + end * kLanes);
    };

    if (level % 2 == 0) {
      // The other points' loop has left the rest in place, since the column's coupling is zero.
      const auto finish = [&, coupling = splat(weights_.coupling)](Vector force, double* at) HWY_ATTR {
        double* rest = at + kLanes - formulas.now;
        keep(formulas.next(coupling, force, load(rest)), rest);
      };
      for_each_row(
          [&](int end, double* at, double* /*twist*/) HWY_ATTR { finish(corner_force(end, side, slot), at); },
          [&](double* at, double* twist) HWY_ATTR { finish(formulas.force(at, inward, twist), at); });
    } else if (is_free()) {
      const auto edge_lane = hn::IndicesFromVec(Tag(), hn::Set(hn::RebindToSigned<Tag>(), lane));
      const auto finish = [&](Vector moment, double* at, double* twist) HWY_ATTR {
        // In every lane, since the next level may find the column in the overhang.
        store(hn::TableLookupLanes(formulas.twist(at, inward, moment), edge_lane), twist);
        keep(moment, at + Layout::kMoment);
      };
      for_each_row([&](int /*end*/, double* at, double* twist) HWY_ATTR { finish(splat(0), at, twist); },
                   [&](double* at, double* twist)
                       HWY_ATTR { finish(formulas.moment(at, kSlot), at, twist); });
    } else {
      const bool is_clamped = weights_.edges == Edges::clamped;
      for_each_row([](int /*end*/, double* /*at*/, double* /*twist*/) {},
                   [&](double* at, double* /*twist*/) HWY_ATTR {
                     keep(is_clamped ? hn::Mul(splat(2), formulas.z(at + inward)) : splat(0),
                          at + Layout::kMoment);
                   });
    }
  }

  HWY_INLINE Vector corner_force(int row_side, int column_side, Index slot) const {
    const double* across = row_twist(row_side, slot);
    const double* down = column_twist(column_side, row_side * last_.height);
    const auto change = [](const double* twist, int side) HWY_ATTR {
      return hn::Sub(load(twist + (side == 0 ? kLanes : -kLanes)), load(twist));
    };
    return hn::Mul(splat(2), hn::Add(change(across, column_side), change(down, row_side)));
  }

  const Weights weights_;
  const Layout window_;
  const Extent last_;  // column and row
  const std::array<typename Layout::Place, 2> columns_;
  double* const twists_;
  std::array<bool, 2> has_row_{};     // the top and the bottom
  std::array<bool, 2> has_column_{};  // the left and the right
};

}  // namespace scree::wave::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
