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
#include "codelets/wave/front-inl.hpp"
#include "codelets/wave/prefetcher.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::wave::HWY_NAMESPACE {

// The inner loops. `kNow` is the offset of the present heights in a slot: as a constant, it lets one pointer
// address the whole slot.
template <bool Masked, Index kNow, bool Viscous, bool Damped>
class StageLoops {
 public:
  using Layout = Window<Masked, 2>;

  HWY_INLINE StageLoops(const Weights& weights, const Layout& window)
      : window_(window),
        own_(splat(weights.own)),
        memory_(splat(weights.memory)),
        viscosity_(splat(weights.viscosity)) {}

  HWY_INLINE void make_membrane_moments(Rect part) const {
    for (Index slot = part.left; slot < part.right; ++slot) {
      double* at = window_.at(0, part.top, slot);
      for (Index rows = part.height(); rows > 0; --rows, at += kSlot) store(z(at), at + Layout::kMoment);
    }
  }

  // Makes a plate's moments in `Rows` rows of `part`, or the next heights there. With both, the heights are
  // one row up and one slot back, and only the moments that a later loop needs are stored.
  template <int Rows, bool Moments, bool Heights>
  HWY_INLINE void march(Rect part, const std::byte* coming = nullptr) const {
    constexpr Index kBack = Moments && Heights ? 1 : 0;
    const Index stride = window_.stride;
    const auto heights = [this](const double* at) HWY_ATTR { return z(at); };
    const auto moments = [](const double* at) HWY_ATTR { return load(at + Layout::kMoment); };
    double* lead = window_.at(0, part.top, part.left);
    double* trail = window_.at(0, part.top - kBack, part.left - kBack);
    const double* couplings = window_.couplings + (part.left - kBack) * kLanes;
    Front<Rows, kSlot> leading(lead, stride, heights);
    Front<Rows, kSlot> trailing(trail, stride, moments);

    const auto one_slot = [&](bool stores_all) HWY_ATTR __attribute__((always_inline)) {
      double* beyond = opaque(lead + stride);
      Vector made[Rows];
      if (Moments && Heights) __builtin_prefetch(std::exchange(coming, coming + Prefetcher::kLine), 0, 2);
      if constexpr (Moments) {
        leading.advance(
            lead, beyond, heights, [&](int row) HWY_ATTR { return pinned(z(beyond + row * kSlot)); },
            [&](int row, Vector centre, Vector sum) HWY_ATTR {
              const Vector curve = fused(splat(-4), centre, sum);
              double* at = lead + row * kSlot;
              made[row] =
                  Masked ? hn::IfThenElse(is_zero(load(at + Layout::kCoupling)), hn::Add(curve, curve), curve)
                         : curve;
              if (stores_all || row >= Rows - 2) store(made[row], at + Layout::kMoment);
            });
      }
      if constexpr (Heights) {
        double* next = Moments ? lead - kSlot : beyond;
        const Vector coupling = Masked ? own_ : pinned(load(couplings));
        trailing.advance(
            trail, next, moments,
            [&](int row)
                HWY_ATTR { return pinned(Moments && row > 0 ? made[row - 1] : moments(next + row * kSlot)); },
            [&](int row, Vector centre, Vector sum) HWY_ATTR {
              const Vector curve = fused(splat(-4), centre, sum);
              double* at = trail + row * kSlot;
              const Vector before = Damped ? hn::Mul(memory_, load(at + kBefore)) : load(at + kBefore);
              store(fused(Masked ? load(at + Layout::kCoupling) : coupling, curve,
                          fused_minus(own_, load(at + kNow), before)),
                    at + kBefore);
            });
        trail = next;
        couplings += kLanes;
      }
      lead = beyond;
    };
    // Two at a time, so that the carried vectors swap registers instead of being copied.
    Index slots = part.width();
    for (; slots >= 2 + 2 * kBack; slots -= 2) {
      one_slot(kBack == 0);
      one_slot(kBack == 0);
    }
#pragma GCC unroll 1
    for (; slots > 0; --slots) one_slot(true);
  }

 private:
  static constexpr Index kSlot = Layout::kSlot;
  static constexpr Index kBefore = kLanes - kNow;

  HWY_INLINE Vector z(const double* at) const {
    return Viscous ? with_viscosity(viscosity_, pinned(load(at + kNow)), load(at + kBefore))
                   : load(at + kNow);
  }

  const Layout window_;
  const Vector own_, memory_, viscosity_;
};

template <bool Masked>
class TwoStages {
 public:
  using Layout = Window<Masked, 2>;
  static constexpr bool kFusesLevels = kLanes > 2 || HWY_ARCH_ARM_A64;
  static constexpr int kRows = kFusesLevels ? 4 : 1;
  static constexpr int kFusedRows = kLanes == 8 || HWY_ARCH_ARM_A64 ? 6 : 3;
  static constexpr int kVectorsAPrefetch = 2 * kFusedRows;

  TwoStages(const TileJob& job, const Layout& window, double* twists, Prefetcher& coming)
      : weights_(job.weights),
        window_(window),
        edges_(job, window, twists),
        inner_(Rect::of(job.padded).grown(-1)),
        coming_(coming) {}

  Rect rows_made() const { return edges_.rows_made(); }

  HWY_INLINE void make_level(Index level, Rect part, bool starts_row) const {
    if (part.empty()) return;
    const Rect inner{part.left, std::max(part.top, inner_.top), part.right,
                     std::min(part.bottom, inner_.bottom)};
    level % 2 == 0 ? make<kRows, false, true>(level, inner) : make<kRows, true, false>(level, inner);
    if (weights_.is_plate) edges_.make_level(level, part, starts_row);
  }

  // How far `make_two_levels` can go. A plate's edges must be made between the two.
  Index end_of_fusing(Rect lead) const {
    const bool is_inner = lead.top > inner_.top && lead.bottom <= inner_.bottom;
    return weights_.is_plate && is_inner
               ? std::clamp(edges_.next_column(lead.left - 1), lead.left, lead.right)
               : lead.left;
  }

  HWY_INLINE void make_two_levels(Index level, Rect lead) const {
    static_assert(kWavefrontBlockRows % kFusedRows == 0);
    if constexpr (kFusesLevels) make<kFusedRows, true, true>(level, lead);
  }

 private:
  template <int Rows, bool Moments, bool Heights>
  HWY_INLINE void make(Index level, Rect part) const {
    const bool is_viscous = Moments && weights_.viscosity != 0;
    const bool is_damped = Heights && weights_.memory != 1;
    const auto with_parity = [&]<Index kNow>() HWY_ATTR {
      if (is_viscous)
        return make_as<Rows, Moments, Heights, StageLoops<Masked, kNow, Moments, Heights>>(part);
      if (is_damped) return make_as<Rows, Moments, Heights, StageLoops<Masked, kNow, false, Heights>>(part);
      make_as<Rows, Moments, Heights, StageLoops<Masked, kNow, false, false>>(part);
    };
    ((level - 1) & 2) == 0 ? with_parity.template operator()<0>() : with_parity.template operator()<kLanes>();
  }

  template <int Rows, bool Moments, bool Heights, class Loops>
  HWY_NOINLINE void make_as(Rect part) const {
    const Loops loops(weights_, window_);
    if (!Heights && !weights_.is_plate) return loops.make_membrane_moments(part);
    for (; part.height() >= Rows; part.top += Rows)
      loops.template march<Rows, Moments, Heights>(part,
                                                   Moments && Heights ? coming_.take(part.width()) : nullptr);
    if constexpr (Rows > 1 && Moments != Heights) {
      for (; part.height() > 0; ++part.top) loops.template march<1, Moments, Heights>(part);
    }
  }

  const Weights weights_;
  const Layout window_;
  const PlateEdges<Layout> edges_;
  const Rect inner_;
  Prefetcher& coming_;
};

}  // namespace scree::wave::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
