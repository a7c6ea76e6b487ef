#include "scree/sandpile/odometer.hpp"

#include <algorithm>
#include <stdexcept>
#include <vector>

namespace scree::sandpile {

Odometer march_odometer(RawView start, RawView result, std::span<const std::uint64_t> top_row) {
  const auto [width, height] = start.extent();
  Odometer odometer(start.extent());
  const View<std::uint64_t> counts = odometer.view();
  std::copy(top_row.begin(), top_row.end(), counts.row(0));

  std::vector<std::uint64_t> sink(width);
  std::vector<std::uint64_t> before(width);
  std::vector<std::uint64_t> gained(width);
  for (Index row = 0; row < height; ++row) {
    const Rect cells{0, row, width, row + 1};
    convert_heights(start.window(cells), View(before.data(), cells.extent()));
    convert_heights(result.window(cells), View(gained.data(), cells.extent()));
    const std::uint64_t* above = row == 0 ? sink.data() : counts.row(row - 1);
    const std::uint64_t* here = counts.row(row);
    std::uint64_t* below = row + 1 == height ? sink.data() : counts.row(row + 1);
    for (Index i = 0; i < width; ++i) gained[i] += 4 * here[i] - above[i] - before[i];
    for (Index i = 1; i < width; ++i) gained[i] -= here[i - 1];
    for (Index i = 0; i + 1 < width; ++i) below[i] = gained[i] - here[i + 1];
    below[width - 1] = gained[width - 1];
  }
  if (std::any_of(sink.begin(), sink.end(), [](std::uint64_t count) { return count != 0; })) {
    throw std::logic_error("The result is not the start after whole topplings; this is a bug in Scree.");
  }
  return odometer;
}

}  // namespace scree::sandpile
