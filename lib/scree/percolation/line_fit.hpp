// A straight line through points that scatter alike, by least squares.
#pragma once

#include <cmath>
#include <span>

namespace scree::percolation {

class LineFit {
 public:
  struct Point {
    double x = 0;
    double y = 0;
  };

  // Needs three points, at two values of x.
  explicit LineFit(std::span<const Point> points) : count_(static_cast<double>(points.size())) {
    for (const auto [x, y] : points) {
      mean_.x += x / count_;
      mean_.y += y / count_;
    }
    double xy = 0;
    for (const auto [x, y] : points) {
      xx_ += (x - mean_.x) * (x - mean_.x);
      xy += (x - mean_.x) * (y - mean_.y);
    }
    slope_ = xy / xx_;
    for (const auto [x, y] : points) variance_ += std::pow(y - at(x), 2) / (count_ - 2);
  }

  double slope() const { return slope_; }
  double at(double x) const { return mean_.y + slope_ * (x - mean_.x); }
  double error_at(double x) const {
    return std::sqrt(variance_ * (1 / count_ + std::pow(x - mean_.x, 2) / xx_));
  }
  double slope_error() const { return std::sqrt(variance_ / xx_); }

  double root() const { return mean_.x - mean_.y / slope_; }
  double root_error() const { return error_at(root()) / std::abs(slope_); }

 private:
  double count_;
  Point mean_;
  double xx_ = 0;
  double slope_ = 0;
  double variance_ = 0;
};

}  // namespace scree::percolation
