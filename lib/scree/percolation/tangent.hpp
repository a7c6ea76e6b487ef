// A noisy curve near one place, as a straight line whose slope and height are measured apart.
#pragma once

#include <cmath>
#include <span>
#include <vector>

namespace scree::percolation {

class Tangent {
 public:
  struct Point {
    double x = 0;
    double y = 0;
  };

  // At least two of each.
  Tangent(std::span<const double> slopes, std::span<const Point> points) : slope_(mean_of(slopes)) {
    for (const Point point : points) x_ += point.x / static_cast<double>(points.size());
    std::vector<double> heights;
    heights.reserve(points.size());
    for (const auto [x, y] : points) heights.push_back(y - slope_.value * (x - x_));
    height_ = mean_of(heights);
  }

  double slope() const { return slope_.value; }
  double at(double x) const { return height_.value + slope_.value * (x - x_); }
  double error_at(double x) const { return std::hypot(height_.error, slope_.error * (x - x_)); }

  double root() const { return x_ - height_.value / slope_.value; }
  double root_error() const { return error_at(root()) / std::abs(slope_.value); }

 private:
  struct Mean {
    double value = 0;
    double error = 0;
  };

  static Mean mean_of(std::span<const double> values) {
    const auto count = static_cast<double>(values.size());
    double mean = 0;
    for (const double value : values) mean += value / count;
    double squares = 0;
    for (const double value : values) squares += (value - mean) * (value - mean);
    return {mean, std::sqrt(squares / (count * (count - 1)))};
  }

  Mean slope_;
  Mean height_;
  double x_ = 0;
};

}  // namespace scree::percolation
