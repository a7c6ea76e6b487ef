#include "scree/percolation/observe.hpp"

#include <bit>
#include <cmath>

namespace scree::percolation {
namespace {

// Welford's running means and co-moments of a pair, which keep their digits when the spread is small.
class Moments {
 public:
  void add(double x, double y) {
    ++count_;
    const double dx = x - x_;
    const double dy = y - y_;
    sum_x_ += x;
    sum_y_ += y;
    x_ = sum_x_ / count_;
    y_ = sum_y_ / count_;
    xx_ += dx * (x - x_);
    xy_ += dx * (y - y_);
    yy_ += dy * (y - y_);
  }

  Estimate mean_x(double unit) const { return {x_ / unit, error_of(xx_, unit)}; }

  // The root of mean y over mean x, with the error of a ratio to first order.
  std::optional<Estimate> root_of_ratio() const {
    if (x_ == 0) return std::nullopt;
    const double ratio = y_ / x_;
    const double root = std::sqrt(ratio);
    return Estimate{root,
                    error_of(yy_ - 2 * ratio * xy_ + ratio * ratio * xx_, root > 0 ? 2 * root * x_ : 1)};
  }

 private:
  std::optional<double> error_of(double squares, double unit) const {
    if (count_ < 2) return std::nullopt;
    return std::sqrt(std::max(squares, 0.0) / (count_ * (count_ - 1))) / unit;
  }

  double count_ = 0, sum_x_ = 0, sum_y_ = 0, x_ = 0, y_ = 0, xx_ = 0, xy_ = 0, yy_ = 0;
};

// Site i of row t lies at i + t / 2, so distances are counted in halves.
double squared_distances(Word sites, Index first_site, Index width, Index axis_in_halves) {
  double sum = 0;
  for (; sites != 0; sites &= sites - 1) {
    const Index apart = std::abs(2 * (first_site + std::countr_zero(sites)) - axis_in_halves);
    const auto halves = static_cast<double>(std::min(apart, 2 * width - apart));
    sum += halves * halves / 4;
  }
  return sum;
}

}  // namespace

Observation observe(const Lattice& lattice) {
  const Index width = lattice.ring().width();
  const Index words = lattice.ring().words();
  const bool single = lattice.start() == Start::single;
  const Index axis_in_halves = (4 * width - 2 - lattice.row % (2 * width)) % (2 * width);
  Moments sizes;
  Moments lives;
  for (Index replica = 0; replica < lattice.replicas(); ++replica) {
    Index wet = 0;
    double squares = 0;
    for (Index word = 0; word < words; ++word) {
      const Word sites = lattice.sites(replica, word);
      if (sites == 0) continue;
      wet += std::popcount(sites);
      if (single) squares += squared_distances(sites, word * kWordBits, width, axis_in_halves);
    }
    sizes.add(static_cast<double>(wet), squares);
    lives.add(wet > 0 ? 1 : 0, 0);
  }
  return {lattice.row, sizes.mean_x(static_cast<double>(width)), lives.mean_x(1),
          single ? sizes.root_of_ratio() : std::nullopt};
}

std::vector<Index> logarithmic_rows(Index last) {
  std::vector<Index> rows{0};
  for (int tenths = 0; rows.back() < last; ++tenths) {
    const Index row = std::llround(std::min(static_cast<double>(last), std::pow(10, tenths / 10.0)));
    if (row > rows.back()) rows.push_back(row);
  }
  return rows;
}

History follow(runtime::Session& session, Lattice& lattice, const Model& model, std::span<const Index> rows,
               const Settings& settings, const Progress& progress) {
  History history;
  for (const Index row : rows) {
    history.updates += advance_to(session, lattice, model, row, settings, progress);
    history.observations.push_back(observe(lattice));
    if (progress) progress(row);
  }
  return history;
}

}  // namespace scree::percolation
