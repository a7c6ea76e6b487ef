#include "scree/wave/chladni.hpp"

#include <fmt/format.h>

#include "scree/geometry/error.hpp"
#include "scree/wave/eigenpairs.hpp"
#include "scree/wave/picture.hpp"
#include "scree/wave/strains.hpp"

namespace scree::wave {
namespace {

Medium without_losses(Medium medium) {
  medium.damping = medium.viscosity = 0;
  return medium;
}

// The stiffness over the points that move, divided on both sides by the roots of their masses.
std::vector<MatrixEntry> stiffness_matrix(const Sheet& sheet, const Medium& medium,
                                          const std::vector<Place>& moving) {
  const Grid<int> numbers(sheet.points().extent());  // from 1
  for (int i = 0; i < std::ssize(moving); ++i) numbers.view()(moving[i].row, moving[i].column) = i + 1;
  std::vector<MatrixEntry> entries;
  std::vector<std::pair<int, double>> factors;
  sheet.for_each_point(sheet.points().bounds(), [&](Place place) {
    for_each_strain(sheet, medium, place, [&](double weight, Strain terms) {
      factors.clear();
      for (const auto [down, right, factor] : terms) {
        const Place at{place.row + down, place.column + right};
        if (const int number = numbers.view()(at.row, at.column); number > 0)
          factors.emplace_back(number - 1, factor / std::sqrt(mass_at(at, sheet.intervals())));
      }
      for (const auto& [row, one] : factors) {
        for (const auto& [column, other] : factors) {
          if (column <= row) entries.push_back({row, column, weight * one * other});
        }
      }
    });
  });
  return entries;
}

// If the shape is its own image, so is a mode's image a mode of the same note. This keeps the sum of the two,
// or their difference if the sum is small.
template <class Image>
void make_symmetric(Sheet& sheet, const std::vector<Place>& moving, const Image& image) {
  if (!std::ranges::all_of(moving, [&](Place place) { return sheet.moves(image(place)); })) return;
  const auto height = [&](Place place) -> double& { return sheet.points()(place.row, place.column).now; };
  double overlap = 0;
  double norm = 0;
  std::vector<double> images;
  for (const Place place : moving) {
    images.push_back(height(image(place)));
    overlap += height(place) * images.back();
    norm += height(place) * height(place);
  }
  for (std::size_t i = 0; i < moving.size(); ++i)
    height(moving[i]) += overlap > -norm / 2 ? images[i] : -images[i];
}

void set_heights(Sheet& sheet, const std::vector<Place>& moving, const std::vector<double>& vector) {
  const Extent last = sheet.intervals();
  const auto point = [&](Place place) -> Point& { return sheet.points()(place.row, place.column); };
  for (std::size_t i = 0; i < moving.size(); ++i)
    point(moving[i]).now = vector[i] / std::sqrt(mass_at(moving[i], last));
  make_symmetric(sheet, moving, [](Place place) { return Place{place.column, place.row}; });
  make_symmetric(sheet, moving, [&](Place place) { return Place{last.height - place.row, place.column}; });
  make_symmetric(sheet, moving, [&](Place place) { return Place{place.row, last.width - place.column}; });
  const double top =
      point(std::ranges::max(moving, {}, [&](Place place) { return std::abs(point(place).now); })).now;
  for (const Place place : moving) {
    const double height = point(place).now / top;
    point(place) = std::isnormal(height) ? Point{height, height} : Point{};
  }
}

// From 0 to 1. Sand lies within a few points of a nodal line, and on a piece that does not take part.
double sand_at(const Sheet& sheet, Place place) {
  constexpr double kStill = 1e-9;
  const View<Point> points = sheet.points();
  const auto slope = [&](Index down, Index right) {
    const Rect near =
        Rect{place.column - right, place.row - down, place.column + right + 1, place.row + down + 1}.clipped(
            points.bounds());
    return (points(near.bottom - 1, near.right - 1).now - points(near.top, near.left).now) /
           static_cast<double>(near.extent().cells() - 1);
  };
  const double height = std::abs(points(place.row, place.column).now);
  if (height < kStill) return 1;
  const double half_width =
      std::max(0.5, static_cast<double>(std::max(points.width(), points.height())) / 200);
  return std::clamp(half_width + 0.5 - height / std::hypot(slope(1, 0), slope(0, 1)), 0.0, 1.0);
}

}  // namespace

void check_mode_can_be_found(Extent intervals, const Medium& medium) {
  const double side = medium.is_plate ? 513 : 1025;
  if ((static_cast<double>(intervals.width) + 1) * (static_cast<double>(intervals.height) + 1) >
      side * side) {
    throw InputError(
        fmt::format("A {}'s modes are found on at most {} by {} points, or as many in another shape.",
                    medium.is_plate ? "plate" : "membrane", side, side));
  }
}

double highest_frequency(const Medium& medium) { return mode_frequency(without_losses(medium), 2); }

Figure nearest_mode(const Sheet& sheet, const Medium& medium, double frequency) {
  check(sheet, medium);
  check_mode_can_be_found(sheet.intervals(), medium);
  if (!(frequency > 0 && frequency <= highest_frequency(medium))) {
    throw InputError(
        fmt::format("A mode's frequency must be above 0 and at most {:.6g} radians a step, not {}.",
                    highest_frequency(medium), frequency));
  }
  constexpr double kBytesAPoint = 1200;
  runtime::require_memory(
      kBytesAPoint * (medium.is_plate ? 4 : 1) * static_cast<double>(sheet.points().extent().cells()),
      "Finding a mode");
  sheet.moving_point_near(0.5, 0.5);  // which throws if there is none
  Figure figure{0, sheet.gathered()};
  std::vector<Place> moving;
  figure.mode.for_each_point(sheet.points().bounds(), [&](Place place) {
    if (figure.mode.moves(place)) moving.push_back(place);
  });

  // A free plate's rigid motions have no note. They are far below `least`, and every other mode is above it.
  const double least = least_eigenvalue(sheet, medium) / 2;
  const double target = std::max(least, std::pow(2 * std::sin(frequency / 2), 2) / medium.c);
  constexpr Index kCandidates = 8;
  std::vector<Eigenpair> pairs =
      eigenpairs_near(target, kCandidates, std::ssize(moving), stiffness_matrix(figure.mode, medium, moving));
  std::erase_if(pairs, [least](const Eigenpair& pair) { return pair.value < least; });
  const auto frequency_of = [&](const Eigenpair& pair) {
    return eigenfrequency(without_losses(medium), pair.value);
  };
  const Eigenpair& nearest = *std::ranges::min_element(
      pairs, {}, [&](const Eigenpair& pair) { return std::abs(frequency_of(pair) - frequency); });
  figure.frequency = frequency_of(nearest);
  set_heights(figure.mode, moving, nearest.vector);
  return figure;
}

io::Picture picture_of(const Figure& figure) {
  const Sheet& sheet = figure.mode;
  const io::Picture heights = picture_of(sheet, 1);
  return {heights.extent, [&sheet, heights](Index row, std::span<io::Pixel> pixels) {
            heights.paint_row(row, pixels);
            for (Index column = 0; column < std::ssize(pixels); ++column) {
              if (sheet.outline() != Outline::rectangle && !sheet.moves({row, column})) continue;
              const double height = sheet.points()(row, column).now;
              const double sand = sand_at(sheet, {row, column});
              const auto channel = [&](double level, double up, double down, double of_sand) {
                const double bare = std::lerp(level, height > 0 ? up : down, std::abs(height));
                return static_cast<std::uint8_t>(std::lround(std::lerp(bare, of_sand, sand)));
              };
              pixels[column] = {channel(24, 130, 20, 245), channel(24, 30, 60, 230),
                                channel(30, 40, 140, 180), 255};
            }
          }};
}

}  // namespace scree::wave
