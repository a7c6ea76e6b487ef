// A sheet's heights as a file.
#pragma once

#include <filesystem>

#include "scree/geometry/rows.hpp"
#include "scree/io/picture.hpp"
#include "scree/wave/drift.hpp"
#include "scree/wave/sheet.hpp"

namespace scree::wave {

// Blue at -`scale`, white at 0, red at `scale`; clamped points are grey. A free plate's drift is left out.
// The sheet must outlive it.
io::Picture picture_of(const Sheet& sheet, double scale);
// The same from its rows of points, as the first of several ranks gets them.
io::Picture picture_of(const Rows& points, Outline outline, double scale, Plane drift = {});

// A .png with that scale, or else a .npy of float64.
void write_heights(const std::filesystem::path& path, const Sheet& sheet, double scale);

}  // namespace scree::wave
