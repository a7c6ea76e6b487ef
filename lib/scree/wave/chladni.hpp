// One mode of a sheet of any shape, and the figure that sand makes on it.
#pragma once

#include "scree/io/picture.hpp"
#include "scree/wave/sheet.hpp"

namespace scree::wave {

struct Figure {
  double frequency = 0;  // radians a step, without the medium's losses
  Sheet mode;            // whole on every rank, and 1 at its highest
};

// Throws InputError if that takes too long: beyond 1025 x 1025 points for a membrane, or 513 x 513 for a
// plate.
void check_mode_can_be_found(Extent intervals, const Medium& medium);

// The mode of the grid that is nearest to `frequency`, in radians a step. Where several have the same note,
// it is a mixture that is symmetric if the shape is. Throws InputError. Every rank must make the same call.
Figure nearest_mode(const Sheet& sheet, const Medium& medium, double frequency);

// No mode of any grid is higher than this, in radians a step.
double highest_frequency(const Medium& medium);

// Pale lines where the sheet stays still, on dark red and blue for the two signs. The figure must outlive it.
io::Picture picture_of(const Figure& figure);

}  // namespace scree::wave
