// Highway is used only to compile the loop once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/wave/plain_stages.cpp"
#include "codelets/wave/plain_stages.hpp"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <array>

#include "codelets/wave/flush_to_zero.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::wave::HWY_NAMESPACE {
namespace {

void fill_ghosts(View<double> z, Edges edges, double poisson) {
  struct Side {
    double* first;
    Index along, in, last;
  };
  const Index pitch = z.pitch();
  const Index right = z.width() - 1;
  const Index bottom = z.height() - 1;
  const std::array sides{Side{z.row(0), 1, pitch, right}, Side{z.row(bottom), 1, -pitch, right},
                         Side{z.row(0), pitch, 1, bottom}, Side{z.row(0) + right, pitch, -1, bottom}};
  for (const auto [first, along, in, last] : sides) {
    for (Index i = 0; i <= last; ++i) {
      double* y = first + i * along;
      // No bending moment. At a corner, that leaves no curvature either way.
      const double bend = i == 0 || i == last ? 0 : y[-along] - 2 * y[0] + y[along];
      y[-in] = edges == Edges::free      ? 2 * y[0] - y[in] - poisson * bend
               : edges == Edges::clamped ? y[in]
                                         : -y[in];
    }
  }
  if (edges != Edges::free) return;
  // No twist at a corner.
  for (const auto [first, along, in, last] : {sides[0], sides[1]}) {
    for (const auto& [y, out] : {std::pair{first, -along}, {first + last, along}})
      y[out - in] = y[out + in] + y[-out - in] - y[in - out];
  }
  // No shear force.
  for (const auto [first, along, in, last] : sides) {
    for (Index i = 0; i <= last; ++i) {
      double* y = first + i * along;
      const auto slope = [y, in = in](Index at) { return y[at + in] - y[at - in]; };
      y[-2 * in] = y[2 * in] - 2 * slope(0) + (2 - poisson) * (slope(-along) - 2 * slope(0) + slope(along));
    }
  }
}

// The scheme gives a clamped point the moment of one that moves. It has twice that, as a clamped edge has.
void hold(View<const double> z, View<double> next, View<const std::uint8_t> clamped, double coupling) {
  const Index pitch = z.pitch();
  const Rect inner = z.bounds().grown(-1);
  const auto for_each_clamped = [&](const auto& action) {
    for (Index row = inner.top; row < inner.bottom; ++row) {
      for (Index column = inner.left; column < inner.right; ++column) {
        if (clamped(row, column) != 0) action(row, column);
      }
    }
  };
  for_each_clamped([&](Index row, Index column) {
    const double* y = &z(row, column);
    for (const auto& [down, right] : {std::pair{-1, 0}, {1, 0}, {0, -1}, {0, 1}}) {
      if (inner.contains(row + down, column + right))
        next(row + down, column + right) -= coupling * (y[-pitch] + y[pitch] + y[-1] + y[1]);
    }
  });
  for_each_clamped([&](Index row, Index column) { next(row, column) = 0; });
}

}  // namespace

void plain_staged_step(View<double> now, View<double> before, View<double> z,
                       View<const std::uint8_t> clamped, const Weights& weights, double c, double drag) {
  const double viscosity = weights.viscosity;
  for (Index row = 0; viscosity != 0 && row < now.height(); ++row) {
    for (Index i = 0; i < now.width(); ++i)
      z(row, i) = now(row, i) + viscosity * (now(row, i) - before(row, i));
  }
  if (viscosity == 0) z = now;
  const bool is_plate = weights.is_plate;
  if (is_plate) fill_ghosts(z, weights.edges, weights.poisson);

  const Index pitch = now.pitch();
  const double share = 1 / (1 + drag);
  const Rect moving = now.bounds().grown(weights.edges == Edges::free ? 0 : -1);
  for (Index row = moving.top; row < moving.bottom; ++row) {
    const double* HWY_RESTRICT height = now.row(row);
    const double* HWY_RESTRICT y = z.row(row);
    double* HWY_RESTRICT out = before.row(row);
    const auto update = [&](const auto& pull) {
#ifndef __clang__
#pragma GCC ivdep
#endif
      for (Index i = moving.left; i < moving.right; ++i)
        out[i] = (2 * height[i] - (1 - drag) * out[i] + c * pull(y + i)) * share;
    };
    const auto ring = [pitch](const double* at, Index far) {
      return (at[-far * pitch] + at[far * pitch]) + (at[-far] + at[far]);
    };
    if (is_plate) {
      update([&](const double* at) {
        const double diagonals = (at[-pitch - 1] + at[-pitch + 1]) + (at[pitch - 1] + at[pitch + 1]);
        return 8 * ring(at, 1) - 2 * diagonals - ring(at, 2) - 20 * at[0];
      });
    } else {
      update([&](const double* at) { return ring(at, 1) - 4 * at[0]; });
    }
  }
  if (!clamped.bounds().empty()) hold(z, before, clamped, is_plate ? c * share : 0);
}

}  // namespace scree::wave::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scree::wave {

HWY_EXPORT(plain_staged_step);
void plain_staged_step(View<double> now, View<double> before, View<double> z,
                       View<const std::uint8_t> clamped, const Weights& weights, double c,
                       double drag) noexcept {
  const FlushToZero flush;
  HWY_DYNAMIC_DISPATCH(plain_staged_step)(now, before, z, clamped, weights, c, drag);
}

}  // namespace scree::wave
#endif
