#include "scree/sandpile/odometer.hpp"

#include <algorithm>
#include <stdexcept>
#include <vector>

namespace scree::sandpile {

Odometer march_odometer(RawView start, RawView result, std::span<const std::uint64_t> top_row,
                        const runtime::Ranks& ranks) {
  const Index width = start.width();
  Odometer odometer(start.extent());
  const View<std::uint64_t> counts = odometer.view();
  const Rect own = ranks.own_rows(start.extent());
  // The counts of the row above a rank's first, and of that first row.
  std::vector<std::uint64_t> front(2 * width);
  std::copy(top_row.begin(), top_row.end(), front.begin() + width);

  ranks.relay(std::span(front), [&] {
    if (own.empty()) return;
    std::vector<std::uint64_t> before(width);
    std::vector<std::uint64_t> gained(width);
    std::copy_n(&front[width], width, counts.row(own.top));
    for (Index row = own.top; row < own.bottom; ++row) {
      const Rect cells{0, row, width, row + 1};
      convert_heights(start.window(cells), View(before.data(), cells.extent()));
      convert_heights(result.window(cells), View(gained.data(), cells.extent()));
      const std::uint64_t* above = row == own.top ? front.data() : counts.row(row - 1);
      const std::uint64_t* here = counts.row(row);
      std::uint64_t* below = row + 1 == own.bottom ? &front[width] : counts.row(row + 1);
      for (Index i = 0, end = width; i < end; ++i) gained[i] += 4 * here[i] - above[i] - before[i];
      for (Index i = 1, end = width; i < end; ++i) gained[i] -= here[i - 1];
      for (Index i = 0, end = width - 1; i < end; ++i) below[i] = gained[i] - here[i + 1];
      below[width - 1] = gained[width - 1];
    }
    std::copy_n(counts.row(own.bottom - 1), width, front.begin());
  });
  if (std::any_of(front.begin() + width, front.end(), [](std::uint64_t count) { return count != 0; })) {
    throw std::logic_error("The result is not the start after whole topplings; this is a bug in Scree.");
  }
  return odometer;
}

}  // namespace scree::sandpile
