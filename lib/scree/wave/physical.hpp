// How a medium and its steps follow from metres and seconds.
#pragma once

#include <optional>
#include <string_view>

#include "scree/wave/medium.hpp"
#include "scree/wave/sound.hpp"

namespace scree::wave {

struct Material {
  double young = 200e9;   // pascals
  double density = 7850;  // kg/m^3
  double poisson = 0.3;
};

// steel, aluminium, brass or glass. Throws InputError for any other name.
Material material_named(std::string_view name);

struct Plate {
  double metres = 0.3;  // along its rows
  double thickness = 0.001;
  Material material = {};
};

// The kappa of y_tt = -kappa^2 biharmonic(y), in m^2/s. Throws InputError for a material that can't exist, or
// a plate too thick for that equation.
double bending_constant(const Plate& plate);

// The finest square grid on which one core makes the plate's sound several times faster than it is heard. A
// large plate gets a finer one, to have high notes.
Index usual_intervals(const Plate& plate, Index samples_per_second = Tempo().samples_per_second);

// Times to fall by 60 dB. Each one that is given replaces the medium's own loss.
struct Decay {
  std::optional<double> seconds = {};       // of the lowest notes
  std::optional<double> high_seconds = {};  // of a note at `high_hertz`
  double high_hertz = 1000;
};

struct Stepping {
  Medium medium = {};
  Tempo tempo = {};
};

// The same steps, with that decay. Throws InputError if they can't give it.
Stepping with_decay(Stepping stepping, const Decay& decay);
// The same sheet with that decay, and with more steps to a sample if it needs them to be stable.
Stepping stable_with_decay(const Stepping& stepping, const Decay& decay);

// The longest stable step that divides a sample, for a plate `intervals` across. Throws InputError.
Stepping stepping_for(const Plate& plate, Index intervals, const Decay& decay = {},
                      Index samples_per_second = Tempo().samples_per_second);

}  // namespace scree::wave
