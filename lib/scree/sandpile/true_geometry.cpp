// Redraws a picture that has a pixel a cell, and a ring, in the lattice's own geometry.
#include <cmath>
#include <map>
#include <memory>
#include <numbers>

#include <utility>
#include "scree/sandpile/picture.hpp"

namespace scree::sandpile {
namespace {

constexpr double kRowHeight = std::numbers::sqrt3 / 2;  // of hexagons or triangles that are 1 across

// The source's rows are painted once each and in order, since they may be streamed.
class CellColours {
 public:
  explicit CellColours(io::Picture picture) : picture_(std::move(picture)) {}

  Extent cells() const { return Rect::of(picture_.extent).grown(-1).extent(); }

  // Has those rows at hand, and no earlier ones.
  void hold(Index first, Index end) {
    rows_.erase(rows_.begin(), rows_.lower_bound(first));
    if (!rows_.empty() && rows_.begin()->first > first) rows_.clear();
    for (Index row = std::max<Index>(first, 0); row < std::min(end, cells().height); ++row) {
      const auto [entry, is_new] = rows_.try_emplace(row, picture_.extent.width);
      if (is_new) picture_.paint_row(row + 1, entry->second);
    }
  }
  // Empty outside the grid.
  std::span<const io::Pixel> row(Index index) const {
    const auto found = rows_.find(index);
    return found == rows_.end() ? std::span<const io::Pixel>()
                                : std::span(found->second).subspan(1, cells().width);
  }

 private:
  io::Picture picture_;
  std::map<Index, std::vector<io::Pixel>> rows_;
};

io::Pixel colour_at(std::span<const io::Pixel> row, double column) {
  return column >= 0 && column < static_cast<double>(row.size()) ? row[static_cast<std::size_t>(column)]
                                                                 : io::Pixel{};
}

// `paint(y, pixel's size, pixels)` gets the middle of a row of pixels, in cells across.
template <class Paint>
io::Picture drawn(double width, double height, std::optional<Index> scale, const Paint& paint) {
  constexpr double kUsualWidth = 2048;
  const double across =
      scale ? static_cast<double>(*scale) : std::clamp(std::floor(kUsualWidth / width), 2.0, 24.0);
  const auto pixels = [across](double length) {
    return static_cast<Index>(std::min(std::ceil(length * across), 0x1p40));
  };
  const Extent extent{pixels(width), pixels(height)};
  io::check_fits_png(extent);
  const auto paint_row = [paint, across](Index row, std::span<io::Pixel> out) {
    paint((static_cast<double>(row) + 0.5) / across, 1 / across, out);
  };
  return {extent, paint_row, 0};
}

// Each row lies half a cell farther right than the last, and a point belongs to the nearest centre.
io::Picture as_hexagons(const std::shared_ptr<CellColours>& colours, std::optional<Index> scale) {
  constexpr double kRadius = std::numbers::inv_sqrt3;
  const auto columns = static_cast<double>(colours->cells().width);
  const auto rows = static_cast<double>(colours->cells().height);
  const auto paint = [colours](double y, double pixel, std::span<io::Pixel> pixels) {
    const double above = std::floor((y - kRadius) / kRowHeight);
    const auto first = static_cast<Index>(above);
    colours->hold(first, first + 2);
    const std::array candidates{colours->row(first), colours->row(first + 1)};
    for (std::size_t i = 0; i < pixels.size(); ++i) {
      double least = HUGE_VAL;
      for (const int next : {0, 1}) {
        const double x = (static_cast<double>(i) + 0.5) * pixel - (above + next) / 2;
        const double across = x - std::floor(x) - 0.5;
        const double down = y - kRadius - (above + next) * kRowHeight;
        const double distance = across * across + down * down;
        if (distance < std::exchange(least, std::min(least, distance)))
          pixels[i] = colour_at(candidates[next], x);
      }
    }
  };
  return drawn(columns + (rows - 1) / 2, (rows - 1) * kRowHeight + 2 * kRadius, scale, paint);
}

// A cell of even parity has a neighbour below, and so stands on its base.
io::Picture as_triangles(const std::shared_ptr<CellColours>& colours, std::optional<Index> scale) {
  const auto paint = [colours](double y, double pixel, std::span<io::Pixel> pixels) {
    const auto row = static_cast<Index>(y / kRowHeight);
    const double down = y / kRowHeight - static_cast<double>(row);
    colours->hold(row, row + 1);
    const std::span cells = colours->row(row);
    for (std::size_t i = 0; i < pixels.size(); ++i) {
      const double halves = 2 * (static_cast<double>(i) + 0.5) * pixel;
      const double column = std::floor(halves);
      const bool stands = ((row + static_cast<Index>(column)) & 1) == 0;
      pixels[i] = colour_at(cells, column + 1 - halves <= (stands ? down : 1 - down) ? column : column - 1);
    }
  };
  const auto [columns, rows] = colours->cells();
  return drawn(static_cast<double>(columns + 1) / 2, static_cast<double>(rows) * kRowHeight, scale, paint);
}

// With a transparent line between two.
io::Picture as_slices(const std::shared_ptr<CellColours>& colours, Index layers) {
  const Extent pitch{colours->cells().width + 1, colours->cells().height / layers + 1};
  const auto across = static_cast<Index>(std::ceil(std::sqrt(static_cast<double>(layers))));
  const auto paint = [=](Index row, std::span<io::Pixel> pixels) {
    std::fill(pixels.begin(), pixels.end(), io::Pixel{});
    if (row % pitch.height == 0) return;
    const Index height = pitch.height - 1;
    const Index first = row / pitch.height * across * height;
    if (row % pitch.height == 1 || colours->row(first).empty()) colours->hold(first, first + across * height);
    for (Index slice = 0; slice < across; ++slice)
      std::ranges::copy(colours->row(first + slice * height + row % pitch.height - 1),
                        &pixels[slice * pitch.width + 1]);
  };
  return {{across * pitch.width + 1, divide_up(layers, across) * pitch.height + 1}, paint, 0};
}

}  // namespace

io::Picture in_true_geometry(io::Picture cells, const Connectivity& joined, std::optional<Index> scale) {
  const auto colours = std::make_shared<CellColours>(cells);
  if (joined.lattice == LatticeKind::triangular) return as_hexagons(colours, scale);
  if (joined.lattice == LatticeKind::honeycomb) return as_triangles(colours, scale);
  return io::enlarged(joined.is_solid() ? as_slices(colours, joined.layers) : std::move(cells),
                      scale.value_or(1));
}

}  // namespace scree::sandpile
