#include "codelets/stencil/draws.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/stencil/draws.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace scree::stencil::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// A word lies in the low half of a lane. The multiplication ignores the high half, so that may hold anything.
void draw_pairs(DrawnRow cells, double* draws) {
  const hn::ScalableTag<std::uint64_t> wide;
  const hn::ScalableTag<std::uint32_t> narrow;
  const hn::ScalableTag<double> real;
  const auto pairs = static_cast<Index>(hn::Lanes(wide));
  auto counters = hn::Iota(wide, cells.first_column / 2);
  for (Index column = cells.first_column & -2; column < cells.first_column + cells.count;
       column += 2 * pairs) {
    auto a = counters;
    counters = hn::Add(counters, hn::Set(wide, pairs));
    auto b = hn::Set(wide, cells.row);
    auto c = hn::Set(wide, cells.layer);
    auto d = hn::Zero(wide);
#pragma GCC unroll 10
    for (std::uint64_t round = 0; round < 10; ++round) {
      const auto low = hn::MulEven(hn::BitCast(narrow, a), hn::Set(narrow, 0xD2511F53));
      const auto high = hn::MulEven(hn::BitCast(narrow, c), hn::Set(narrow, 0xCD9E8D57));
      a = hn::Xor(hn::ShiftRight<32>(high),
                  hn::Xor(b, hn::Set(wide, (cells.key >> 32) + round * 0x9E3779B9)));
      c = hn::Xor(hn::ShiftRight<32>(low), hn::Xor(d, hn::Set(wide, cells.key + round * 0xBB67AE85)));
      b = high;
      d = low;
    }
    const auto uniform = [&](auto upper, auto lower) HWY_ATTR {
      const auto bits = hn::Or(hn::ShiftLeft<32>(upper), hn::And(lower, hn::Set(wide, UINT32_MAX)));
      const auto one = hn::Set(real, 1);
      return hn::Sub(hn::Or(hn::BitCast(real, hn::ShiftRight<12>(bits)), one), one);
    };
    hn::StoreInterleaved2(uniform(a, b), uniform(c, d), real, draws + (column - cells.first_column));
  }
}

}  // namespace scree::stencil::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scree::stencil {

HWY_EXPORT(draw_pairs);

void draw_row(const DrawnRow& cells, double* draws) { HWY_DYNAMIC_DISPATCH(draw_pairs)(cells, draws); }

}  // namespace scree::stencil
#endif
