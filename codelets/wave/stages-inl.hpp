// The two stages of a step of a plate or a viscous membrane, as point.hpp states them. An odd level holds
// moments, and the even one after it holds the next heights.

#if defined(SCREE_WAVE_STAGES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SCREE_WAVE_STAGES_INL
#undef SCREE_WAVE_STAGES_INL
#else
#define SCREE_WAVE_STAGES_INL
#endif

#include <hwy/highway.h>

#include <utility>

#include "codelets/wave/edges-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::wave::HWY_NAMESPACE {

// Moves along `Rows` rows for `count` slots, and calls `take(slot's address, curve, is first of the slot)`
// for each vector. The stencil's values are `value(slot's address)`. As in march-inl.hpp, each diagonal pair
// is added only once.
template <int Rows, Index kSlot, class Value, class Take>
HWY_INLINE void for_each_curve(double* at, Index stride, Index count, const Value& value, const Take& take) {
  const Vector minus_four = splat(-4);
  Vector centre[Rows];
  Vector north_west[Rows];
#pragma GCC unroll 16
  for (int row = 0; row < Rows; ++row) {
    centre[row] = pinned(value(at + row * kSlot));
    north_west[row] =
        hn::Add(row == 0 ? value(at - kSlot) : centre[row - 1], value(at + row * kSlot - stride));
  }
  const auto one_slot = [&]() HWY_ATTR __attribute__((always_inline)) {
    double* beyond = opaque(at + stride);
    Vector south = value(at + Rows * kSlot);
#pragma GCC unroll 16
    for (int row = Rows - 1; row >= 0; --row) {
      const Vector here = centre[row];
      centre[row] = pinned(value(beyond + row * kSlot));
      const Vector east_south = hn::Add(centre[row], south);
      take(at + row * kSlot, fused(minus_four, here, hn::Add(north_west[row], east_south)), row == Rows - 1);
      if (row + 1 < Rows) north_west[row + 1] = east_south;
      south = here;
    }
    north_west[0] = hn::Add(value(beyond - kSlot), south);
    at = beyond;
  };
  for (Index pairs = count >> 1; pairs > 0; --pairs) {
    one_slot();
    one_slot();
  }
  if (count & 1) one_slot();
}

template <bool Masked>
class TwoStages {
 public:
  using Layout = Window<Masked, 2>;
  static constexpr bool kFusesLevels = false;

  TwoStages(const TileJob& job, const Layout& window, double* twists)
      : weights_(job.weights),
        window_(window),
        edges_(job, window, twists),
        inner_(Rect::of(job.padded).grown(-1)) {}

  Rect rows_made() const { return edges_.rows_made(); }

  HWY_INLINE void make_level(Index level, Rect part, bool starts_row) const {
    if (part.empty()) return;
    const Rect inner{part.left, std::max(part.top, inner_.top), part.right,
                     std::min(part.bottom, inner_.bottom)};
    // Which vector holds the present heights is a constant, so that one pointer addresses a whole slot.
    ((level - 1) & 2) == 0 ? make_inner<0>(level, inner) : make_inner<kLanes>(level, inner);
    if (weights_.is_plate) edges_.make_level(level, part, starts_row);
  }

 private:
  static constexpr Index kSlot = Layout::kSlot;
  static constexpr int kRows = kLanes == 8 || HWY_ARCH_ARM_A64 ? 6 : kLanes > 2 ? 4 : 2;

  template <Index kNow>
  HWY_INLINE void make_inner(Index level, Rect part) const {
    if (level % 2 == 0) {
      weights_.memory != 1 ? make_heights<kRows, kNow, true>(part) : make_heights<kRows, kNow, false>(part);
    } else if (!weights_.is_plate) {
      make_membrane_moments<kNow>(part);
    } else {
      weights_.viscosity != 0 ? make_moments<kRows, kNow, true>(part)
                              : make_moments<kRows, kNow, false>(part);
    }
  }

  template <Index kNow>
  HWY_NOINLINE void make_membrane_moments(Rect part) const {
    const Vector viscosity = splat(weights_.viscosity);
    for (Index slot = part.left; slot < part.right; ++slot) {
      double* at = window_.at(0, part.top, slot);
      for (Index rows = part.height(); rows > 0; --rows, at += kSlot)
        store(with_viscosity(viscosity, load(at + kNow), load(at + kLanes - kNow)), at + Layout::kMoment);
    }
  }

  template <int Rows, Index kNow, bool Viscous>
  HWY_NOINLINE void make_moments(Rect part) const {
    const Vector viscosity = splat(weights_.viscosity);
    const auto z = [&](const double* at) HWY_ATTR {
      return Viscous ? with_viscosity(viscosity, pinned(load(at + kNow)), load(at + kLanes - kNow))
                     : load(at + kNow);
    };
    const auto keep = [](double* at, Vector curve, bool /*is_first*/) HWY_ATTR {
      if (Masked) curve = hn::IfThenElse(is_zero(load(at + Layout::kCoupling)), hn::Add(curve, curve), curve);
      store(curve, at + Layout::kMoment);
    };
    for (; part.height() >= Rows; part.top += Rows)
      for_each_curve<Rows, kSlot>(window_.at(0, part.top, part.left), window_.stride, part.width(), z, keep);
    if constexpr (Rows > 1) {
      if (part.height() > 0) make_moments<Rows / 2, kNow, Viscous>(part);
    }
  }

  template <int Rows, Index kNow, bool Damped>
  HWY_NOINLINE void make_heights(Rect part) const {
    const Vector own = splat(weights_.own);
    const Vector memory = splat(weights_.memory);
    for (; part.height() >= Rows; part.top += Rows) {
      const double* couplings = window_.couplings + part.left * kLanes;
      Vector coupling = own;
      for_each_curve<Rows, kSlot>(
          window_.at(0, part.top, part.left), window_.stride, part.width(),
          [](const double* at) HWY_ATTR { return load(at + Layout::kMoment); },
          [&](double* at, Vector curve, bool is_first) HWY_ATTR {
            if (Masked) {
              coupling = load(at + Layout::kCoupling);
            } else if (is_first) {
              coupling = pinned(load(std::exchange(couplings, couplings + kLanes)));
            }
            const Vector before = load(at + kLanes - kNow);
            const Vector rest = fused_minus(own, load(at + kNow), Damped ? hn::Mul(memory, before) : before);
            store(fused(coupling, curve, rest), at + kLanes - kNow);
          });
    }
    if constexpr (Rows > 1) {
      if (part.height() > 0) make_heights<Rows / 2, kNow, Damped>(part);
    }
  }

  const Weights weights_;
  const Layout window_;
  const PlateEdges<Layout> edges_;
  const Rect inner_;
};

}  // namespace scree::wave::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
