#include "scree/sandpile/odometer.hpp"

#include <algorithm>
#include <stdexcept>
#include <vector>

namespace scree::sandpile {

Odometer march_odometer(RawView start, RawView result, std::span<const std::uint64_t> top_row,
                        const runtime::Ranks& ranks) {
  const Index width = start.width();
  Odometer odometer(start.extent(), {ranks});
  std::vector<std::uint64_t> above(width);
  std::vector<std::uint64_t> here(top_row.begin(), top_row.end());
  std::vector<std::uint64_t> below(width);
  std::vector<std::uint64_t> before(width);
  engine::scan_on_first({{{start, ranks}, {result, ranks}}, odometer}, [&](Rect rows,
                                                                           std::span<const RawView> grids) {
    for (Index row = rows.top; row < rows.bottom; ++row) {
      const Rect cells{0, row, width, row + 1};
      std::copy(here.begin(), here.end(), grids[2].as<std::uint64_t>().row(row));
      convert_heights(grids[0].window(cells), View(before.data(), cells.extent()));
      convert_heights(grids[1].window(cells), View(below.data(), cells.extent()));
      for (Index i = 0, end = width; i < end; ++i) below[i] += 4 * here[i] - above[i] - before[i];
      for (Index i = 1, end = width; i < end; ++i) below[i] -= here[i - 1];
      for (Index i = 0, end = width - 1; i < end; ++i) below[i] -= here[i + 1];
      above.swap(here);
      here.swap(below);
    }
    if (rows.bottom == start.height() &&
        std::any_of(here.begin(), here.end(), [](auto count) { return count != 0; }))
      throw std::logic_error("The result is not the start after whole topplings; this is a bug in Scree.");
  });
  return odometer;
}

}  // namespace scree::sandpile
