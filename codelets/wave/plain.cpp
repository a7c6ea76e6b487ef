// Highway is used only to compile the loop once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/wave/plain.cpp"
#include "codelets/wave/plain.hpp"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "codelets/wave/flush_to_zero.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::wave::HWY_NAMESPACE {

void plain_step(View<const double> now, View<double> before, View<const std::uint8_t> clamped, double c,
                double drag) {
  const Index pitch = now.pitch();
  const Index last = now.width() - 1;
  const double share = 1 / (1 + drag);
  for (Index row = 1; row < now.height() - 1; ++row) {
    const double* HWY_RESTRICT y = now.row(row);
    double* HWY_RESTRICT out = before.row(row);
    for (Index i = 1; i < last; ++i) {
      const double pull = y[i - pitch] + y[i + pitch] + y[i + 1] + y[i - 1] - 4 * y[i];
      out[i] = drag == 0 ? 2 * y[i] - out[i] + c * pull : (2 * y[i] - (1 - drag) * out[i] + c * pull) * share;
    }
    if (clamped.bounds().empty()) continue;
    const std::uint8_t* HWY_RESTRICT held = clamped.row(row);
    for (Index i = 1; i < last; ++i) out[i] = held[i] != 0 ? 0 : out[i];
  }
}

}  // namespace scree::wave::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scree::wave {

HWY_EXPORT(plain_step);
void plain_step(View<const double> now, View<double> before, View<const std::uint8_t> clamped, double c,
                double drag) noexcept {
  const FlushToZero flush;
  HWY_DYNAMIC_DISPATCH(plain_step)(now, before, clamped, c, drag);
}

}  // namespace scree::wave
#endif
