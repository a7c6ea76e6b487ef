// What the sheet is made of, in steps and points.
#pragma once

#include "codelets/wave/point.hpp"
#include "scree/geometry/rect.hpp"

namespace scree::wave {

struct Medium {
  double c = 0.1;      // (wave speed x step / spacing)^2; for a plate, (kappa x step / spacing^2)^2
  double damping = 0;  // every mode's amplitude falls by e^-damping a step
  // A mode of w radians a step falls by about e^(-viscosity w^2 / 2) more.
  double viscosity = 0;
  bool is_plate = false;  // stiff, with no tension
  double poisson = 0.3;   // matters only at a plate's free edges
};

// Up to which the steps are stable: 1/2 for a membrane and 1/16 for a plate, over 1 + 2 viscosity.
double largest_c(const Medium& medium);

// Throws InputError unless c is above 0 and stable, the damping is in [0, 1], and the viscosity is not
// negative.
void check(const Medium& medium);
// Throws InputError unless the ratio is in (-1, 0.5], as every material's is.
void check_poisson(double poisson);

// The weights add up exactly, so that rounding can't push a level sheet.
Weights weights_of(const Medium& medium, Edges edges = Edges::supported);

// The frequency, in radians a step, of the mode with this eigenvalue of the grid's negative Laplacian, or of
// a plate's biharmonic. Zero if the losses keep it from swinging.
double eigenfrequency(const Medium& medium, double eigenvalue);
// The same for a plane wave with sin^2(kx / 2) + sin^2(ky / 2) = `stiffness`.
double mode_frequency(const Medium& medium, double stiffness);

// The viscosity with which a mode of that frequency falls by e^-high_damping a step in all.
double viscosity_for(double damping, double high_damping, double frequency);

// The damping that takes 60 dB off in this many steps.
double damping_for_decay(double steps);

struct StableStep {
  double c = 0;
  Index steps_per_sample = 1;
};

// The longest stable step that divides a sample, for a membrane `intervals` across. Throws InputError if the
// figures are too far apart to simulate.
StableStep stable_step(double metres, double metres_per_second, Index intervals, Index samples_per_second);

}  // namespace scree::wave
