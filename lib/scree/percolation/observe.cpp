#include "scree/percolation/observe.hpp"

#include <bit>
#include <cmath>
#include <utility>

#include "scree/percolation/journal.hpp"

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

struct Wetness {
  Index sites = 0;
  double squares = 0;  // of their distances from the axis
};

// Adds the replica's sites in those words of its line.
void add_wetness(const Lattice& lattice, Index replica, const Word* line, Index first, Index end,
                 Wetness& wetness) {
  const Index width = lattice.ring().width();
  const bool single = lattice.start() == Start::single;
  const Index axis_in_halves = single ? (4 * width - 2 - lattice.row % (2 * width)) % (2 * width) : 0;
  for (Index word = first; word < end; ++word) {
    const Word sites = lattice.sites_in(line[word], replica);
    if (sites == 0) continue;
    wetness.sites += std::popcount(sites);
    if (single) wetness.squares += squared_distances(sites, word * kWordBits, width, axis_in_halves);
  }
}

struct Tally {
  void add(Wetness replica) {
    sizes.add(static_cast<double>(replica.sites), replica.squares);
    lives.add(replica.sites > 0 ? 1 : 0, 0);
  }

  Moments sizes;
  Moments lives;
};

}  // namespace

// One rank does the sums, so that they are rounded as in one process.
Observation observe(const Lattice& lattice) {
  const Index per_line = lattice.ring().replicas_in_line();
  Tally tally;
  Wetness wetness;
  engine::scan_on_first({.read = {lattice.grid()}, .whole_rows = false},
                        [&](Rect part, std::span<const RawView> grids) {
                          for (Index replica = part.top * per_line;
                               replica < std::min(part.bottom * per_line, lattice.replicas()); ++replica) {
                            add_wetness(lattice, replica, grids[0].as<Word>().row(replica / per_line),
                                        part.left, part.right, wetness);
                            if (part.right == lattice.ring().words()) tally.add(std::exchange(wetness, {}));
                          }
                        });
  tally = lattice.ranks().of_first(tally);
  return {lattice.row, tally.sizes.mean_x(static_cast<double>(lattice.ring().width())), tally.lives.mean_x(1),
          lattice.start() == Start::single ? tally.sizes.root_of_ratio() : std::nullopt};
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
  return Journal({}).follow(session, lattice, model, rows, settings, progress);
}

}  // namespace scree::percolation
