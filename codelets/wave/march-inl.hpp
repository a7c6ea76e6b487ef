// The membrane's inner loop. It moves along a few rows slot by slot (see window-inl.hpp), takes one or
// two steps at a time, and keeps the values that the next slot needs in registers.

#if defined(SCREE_WAVE_MARCH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SCREE_WAVE_MARCH_INL
#undef SCREE_WAVE_MARCH_INL
#else
#define SCREE_WAVE_MARCH_INL
#endif

#include <hwy/highway.h>

#include "codelets/wave/front-inl.hpp"
#include "codelets/wave/prefetcher.hpp"
#include "codelets/wave/window-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::wave::HWY_NAMESPACE {

struct Height {
  HWY_INLINE Vector operator()(const double* at) const { return load(at); }
};

// Updates the slot at `now` into `next`, and moves the front on to the one at `beyond`, whose heights are
// `east(row)`.
template <bool Masked, bool Damped, int Rows, Index kSlot, class East>
HWY_INLINE void step_slot(Front<Rows, kSlot>& front, const double* now, const double* beyond, double* next,
                          const double* couplings, Vector own, Vector memory, const East& east,
                          Vector (&results)[Rows]) {
  Vector coupling = load(couplings);
  if (!Masked) coupling = pinned(coupling);
  front.advance(now, beyond, Height(), east, [&](int row, Vector centre, Vector sum) HWY_ATTR {
    const Vector before =
        Damped ? hn::Mul(memory, load(next + row * kSlot)) : pinned(load(next + row * kSlot));
    if (Masked) coupling = load(couplings + row * kSlot);
    results[row] = fused(coupling, sum, fused_minus(own, centre, before));
    store(results[row], next + row * kSlot);
  });
}

// Computes time level `level` in slots [first, end) of rows [top, top + Rows). With `Twice`, it also computes
// the next level, one row up and one slot back. It prefetches a line for each slot, from `coming` on.
template <int Rows, bool Twice, bool Masked, bool Damped>
HWY_INLINE void march(const Window<Masked, 1>& window, const Weights& weights, Index level, Index top,
                      Index first, Index end, const std::byte* coming) {
  constexpr Index kSlot = Window<Masked, 1>::kSlot;
  const Vector own = hn::Set(Tag(), weights.own);
  const Vector memory = hn::Set(Tag(), weights.memory);
  const Index stride = window.stride;
  const Index coupling_stride = window.coupling_stride();
  double* now = window.at(level - 1, top, first);
  double* next = window.at(level, top, first);
  const double* couplings = window.coupling(top, first);

  Front<Rows, kSlot> leading(now, stride, Height());
  Front<Rows, kSlot> trailing(Twice ? next - stride - kSlot : now, stride, Height());
  double* now_behind = now - stride;
  double* next_behind = next - stride;
  const auto one_slot = [&]() HWY_ATTR __attribute__((always_inline)) {
    double* beyond = opaque(now + stride);
    Vector results[Rows];
    step_slot<Masked, Damped>(
        leading, now, beyond, next, couplings, own, memory,
        [&](int row) HWY_ATTR { return pinned(load(beyond + row * kSlot)); }, results);
    __builtin_prefetch(coming, 0, 2);
    coming += Prefetcher::kLine;
    if constexpr (Twice) {
      Vector unused[Rows];
      step_slot<Masked, Damped>(
          trailing, next_behind - kSlot, next - kSlot, now_behind - kSlot,
          couplings - coupling_stride - (Masked ? kSlot : 0), own, memory,
          [&](int row) HWY_ATTR { return row == 0 ? pinned(load(next - kSlot)) : results[row - 1]; }, unused);
    }
    now_behind = now;
    next_behind = next;
    now = beyond;
    next = opaque(next + stride);
    couplings += coupling_stride;
  };
  // Two at a time, so that the carried vectors swap registers instead of being copied.
  for (Index pairs = (end - first) >> 1; pairs > 0; --pairs) {
    one_slot();
    one_slot();
  }
  if ((end - first) & 1) one_slot();
}

template <bool Masked, bool Damped>
class OneStage {
 public:
  using Layout = Window<Masked, 1>;
  // Two steps at once need 32 registers. With 16, one step of more rows is faster.
  static constexpr bool kFusesLevels = kLanes == 8 || HWY_ARCH_ARM_A64;

  static constexpr int kRows = kLanes > 2 || HWY_ARCH_ARM_A64 ? 4 : 1;
  static constexpr int kVectorsAPrefetch = kFusesLevels ? 2 * kRows : kRows;

  OneStage(const TileJob& job, const Layout& window, double* /*twists*/, Prefetcher& coming)
      : weights_(job.weights), window_(window), height_(job.padded.height), coming_(coming) {}

  Rect rows_made() const { return {0, 1, 0, height_ - 1}; }

  template <int Rows = kRows>
  HWY_NOINLINE void make_level(Index level, Rect part, bool /*starts_row*/ = false) const {
    if (part.width() <= 0) return;
    for (; part.height() >= Rows; part.top += Rows)
      march<Rows, false, Masked, Damped>(window_, weights_, level, part.top, part.left, part.right,
                                         coming_.take(part.width()));
    if constexpr (Rows > 1) {
      if (part.height() > 0) make_level<1>(level, part);
    }
  }

  Index end_of_fusing(Rect lead) const { return lead.right; }

  // Computes `level` in `lead`, which is a wavefront block high, and the next level one row up and one slot
  // back.
  HWY_INLINE void make_two_levels(Index level, Rect lead) const {
    static_assert(kWavefrontBlockRows % kRows == 0);
    for (Index top = lead.top; top < lead.bottom; top += kRows)
      march<kRows, true, Masked, Damped>(window_, weights_, level, top, lead.left, lead.right,
                                         coming_.take(lead.width()));
  }

 private:
  const Weights weights_;
  const Layout window_;
  const Index height_;
  Prefetcher& coming_;
};

}  // namespace scree::wave::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
