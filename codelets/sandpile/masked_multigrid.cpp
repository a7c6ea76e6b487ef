#include "codelets/sandpile/masked_multigrid.hpp"

#include <algorithm>

namespace scree::sandpile {
namespace {

// A sink leaks without end, and this is near enough.
constexpr float kSinkLeak = 1e6F;

float leak_of(float gain) { return gain > 0 ? std::max(0.0F, 1 / gain - 4) : kSinkLeak; }

// What a leak draws from a point one step away.
float felt_next_door(float leak) { return leak / (leak + 2); }

// The weight of each of four coarse points in the fine point between them. A leak lowers it.
double corner_weight(float gain) { return gain * (0.5F + 2 * gain); }

double around(const double* u, Index pitch) { return (u[-1] + u[1]) + (u[-pitch] + u[pitch]); }

}  // namespace

void coarsen_gain_row(const MaskedLevel& fine, const MaskedLevel& coarse, Index coarse_row) noexcept {
  const Index pitch = fine.gain.pitch();
  for (Index i = 0; i < coarse.gain.width(); ++i) {
    const float* gain = fine.gain.row(2 * coarse_row + 1) + 2 * i + 1;
    float least = gain[0];
    for (const Index row : {-pitch, Index{0}, pitch})
      least = std::min({least, gain[row - 1], gain[row], gain[row + 1]});
    if (gain[0] == 0 || least == 0.25F) {
      coarse.gain(coarse_row, i) = gain[0];
      continue;
    }
    // A leak that the neighbours share runs through this point. Any more lies a step away.
    const float own = leak_of(gain[0]);
    const auto drawn = [own](float leak, float nearer, float shared_weight, float weight) {
      return (leak < kSinkLeak ? shared_weight * std::min(leak, own) : 0) +
             weight * felt_next_door(std::max(0.0F, leak - nearer));
    };
    float leak = own;
    for (const Index side : {Index{-1}, Index{1}, -pitch, pitch})
      leak += drawn(leak_of(gain[side]), own, 0.5F, 1);
    for (const Index down : {-pitch, pitch}) {
      for (const Index across : {-1, 1}) {
        const float nearer = std::max({own, leak_of(gain[down]), leak_of(gain[across])});
        leak += drawn(leak_of(gain[down + across]), nearer, 0.25F, 0.5F);
      }
    }
    coarse.gain(coarse_row, i) = 1 / (4 + leak);
  }
}

void relax_masked_row(const MaskedLevel& level, Index row, Index colour) noexcept {
  double* u = level.u.row(row);
  const double* load = level.load.row(row);
  const float* gain = level.gain.row(row);
  const Index pitch = level.u.pitch();
  for (Index i = (row + colour) & 1, end = level.u.width(); i < end; i += 2)
    u[i] = gain[i] * (load[i] + around(u + i, pitch));
}

void start_masked_row(const MaskedLevel& level, Index row) noexcept {
  double* u = level.u.row(row);
  const double* load = level.load.row(row);
  const float* gain = level.gain.row(row);
  for (Index i = row & 1, end = level.u.width(); i < end; i += 2) u[i] = gain[i] * load[i];
}

// Colour 1 has no residual, and that of colour 0 is the sum of its neighbours.
void restrict_masked_row(const MaskedLevel& fine, const MaskedLevel& coarse, Index coarse_row) noexcept {
  const Index pitch = fine.u.pitch();
  const Index row = 2 * coarse_row + 1;
  const auto corner = [&](Index of_row, Index column) {
    const float gain = fine.gain.row(of_row)[column];
    return gain > 0 ? corner_weight(gain) * around(fine.u.row(of_row) + column, pitch) : 0;
  };
  double* load = coarse.load.row(coarse_row);
  double before = corner(row - 1, 0) + corner(row + 1, 0);
  for (Index i = 0; i < coarse.u.width(); ++i) {
    const double after = corner(row - 1, 2 * i + 2) + corner(row + 1, 2 * i + 2);
    load[i] = around(fine.u.row(row) + 2 * i + 1, pitch) + before + after;
    before = after;
  }
}

void interpolate_masked_row(const MaskedLevel& coarse, const MaskedLevel& fine, Index row) noexcept {
  double* u = fine.u.row(row);
  const double* lower = coarse.u.row(row / 2);
  if (row % 2 == 1) {
    for (Index i = 0, end = coarse.u.width(); i < end; ++i) u[2 * i + 1] += lower[i];
    return;
  }
  const double* upper = coarse.u.row(row / 2 - 1);
  const float* gain = fine.gain.row(row);
  for (Index i = 0, end = divide_up(fine.u.width(), 2); i < end; ++i)
    u[2 * i] += corner_weight(gain[2 * i]) * ((upper[i - 1] + upper[i]) + (lower[i - 1] + lower[i]));
}

}  // namespace scree::sandpile
