#include "scree/wave/defaults.hpp"

#include "scree/wave/coarse_shape.hpp"
#include "scree/wave/starts.hpp"

namespace scree::wave {
namespace {

// The usual probe, if the fundamental is a tenth of its top there.
Place probe_that_hears(const Sheet& sheet, const CoarseShape& shape, const CoarseShape::Map& mode) {
  const Place probe = usual_probe(sheet);
  return mode[shape.square_of(probe)] >= 0.1 ? probe : shape.nearest(probe, mode, 0.5).value_or(probe);
}

}  // namespace

Place usual_probe(const Sheet& sheet) { return sheet.moving_point_near(0.37, 0.29); }

Place start_by_default(Sheet& sheet, runtime::Session* session) {
  // With the choice of the probe, this keeps the fundamental above -60 dB, and so among a spectrum's peaks.
  constexpr double kLeastAmplitude = 0.01;
  const auto [width, height] = sheet.intervals();
  // The block and the usual probe serve a disc that fills its sheet, unless it has only a few points.
  const bool is_full_disc = sheet.outline() == Outline::disc && width == height && width >= 64;
  if (sheet.outline() == Outline::rectangle || is_full_disc) {
    session != nullptr ? raise_block(*session, sheet) : raise_block(sheet);
    return usual_probe(sheet);
  }
  const Place probe = usual_probe(sheet);
  const CoarseShape shape(sheet);
  const auto [mode, radius] = shape.fundamental();
  double in_block = 0;
  double norm = 0;
  for (Index square = 0; square < std::ssize(mode); ++square) {
    const auto [row, column] = shape.centre_of(square);
    if (5 * row < height && 2 * column < width) in_block += mode[square];
    norm += mode[square] * mode[square];
  }
  if (in_block > kLeastAmplitude * norm) {
    raise_block(sheet);
  } else {
    strike(sheet, shape.nearest({height / 10, width / 4}, mode, 0.7).value_or(probe),
           std::max(2.0, radius / 2));
  }
  return probe_that_hears(sheet, shape, mode);
}

Place strike_by_default(Sheet& sheet) {
  constexpr double kNarrowest = 4;
  const Place centre = sheet.moving_point_near(0.59, 0.82);
  const auto [width, height] = sheet.intervals();
  if (sheet.outline() == Outline::rectangle) {
    strike(sheet, centre, std::max(kNarrowest, static_cast<double>(std::min(width, height)) / 8));
    return usual_probe(sheet);
  }
  // A clamped plate's fundamental lies where a membrane's does.
  const CoarseShape shape(sheet);
  const auto [mode, radius] = shape.fundamental();
  strike(sheet, shape.nearest(centre, mode, 0.6).value_or(centre), std::max(kNarrowest, radius / 4));
  return probe_that_hears(sheet, shape, mode);
}

Place probe_within_earshot(const Sheet& sheet) {
  const Place probe = usual_probe(sheet);
  if (sheet.outline() != Outline::other) return probe;
  const CoarseShape shape(sheet);
  const CoarseShape::Map reached = shape.within_earshot();
  return reached[shape.square_of(probe)] != 0 ? probe : shape.nearest(probe, reached, 1).value_or(probe);
}

}  // namespace scree::wave
