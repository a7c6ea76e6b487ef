// What the sheet is made of, in steps and points, and how that follows from metres and seconds.
#pragma once

#include "codelets/wave/point.hpp"
#include "scree/geometry/rect.hpp"

namespace scree::wave {

struct Medium {
  double c = 0.1;      // (wave speed x step / spacing)^2
  double damping = 0;  // every mode's amplitude falls by e^-damping a step
};

// Throws InputError unless c is in (0, 0.5], where the steps are stable, and the damping is in [0, 1].
void check(const Medium& medium);

// The weights add up exactly, so that rounding can't push a level sheet.
Weights weights_of(const Medium& medium);

// The frequency, in radians a step, of the mode with sin^2(kx / 2) + sin^2(ky / 2) = `stiffness`.
// Zero if the damping keeps it from swinging.
double mode_frequency(const Medium& medium, double stiffness);

// The damping that takes 60 dB off in this many steps.
double damping_for_decay(double steps);

struct StableStep {
  double c = 0;
  Index steps_per_sample = 1;
};

// The longest stable step that divides a sample, for a sheet `intervals` across. Throws InputError if the
// figures are too far apart to simulate.
StableStep stable_step(double metres, double metres_per_second, Index intervals, Index samples_per_second);

}  // namespace scree::wave
