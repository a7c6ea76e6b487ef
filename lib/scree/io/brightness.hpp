// How bright a pixel is.
#pragma once

#include <cmath>

#include "scree/io/png_rows.hpp"

namespace scree::io {

// The brightness from 0 to 1, on a black background. A grey keeps its stored level, and a colour gets the
// level of the grey that looks equally bright.
inline double brightness_of(DeepPixel pixel) {
  constexpr double kFull = UINT16_MAX;
  constexpr double kGamma = 2.2;
  const auto light = [](std::uint16_t sample) { return std::pow(sample / kFull, kGamma); };
  const double grey =
      pixel.red == pixel.green && pixel.red == pixel.blue
          ? pixel.red / kFull
          : std::pow(0.2126 * light(pixel.red) + 0.7152 * light(pixel.green) + 0.0722 * light(pixel.blue),
                     1 / kGamma);
  return grey * pixel.alpha / kFull;
}

}  // namespace scree::io
