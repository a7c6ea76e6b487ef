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

// Site i of row t lies at i + t / 2, so distances are counted in halves. The same holds for a torus's lines.
class Axis {
 public:
  Axis(Index length, Index row)
      : length_(length), in_halves_((4 * length - 2 - row % (2 * length)) % (2 * length)) {}

  double squared_distance(Index site) const {
    const Index apart = std::abs(2 * site - in_halves_);
    const auto halves = static_cast<double>(std::min(apart, 2 * length_ - apart));
    return halves * halves / 4;
  }

 private:
  Index length_;
  Index in_halves_;
};

struct Wetness {
  Index sites = 0;
  double squares = 0;  // of their distances from the axis
};

// Adds the replica's sites in those words of a ring, which is `line_squared` from the axis.
void add_wetness(const Lattice& lattice, Index replica, const Word* line, Index first, Index end,
                 double line_squared, Wetness& wetness) {
  const bool single = lattice.start() == Start::single;
  const Axis axis(single ? lattice.ring().width() : 1, single ? lattice.row : 0);
  for (Index word = first; word < end; ++word) {
    Word sites = lattice.sites_in(line[word], replica);
    if (sites == 0) continue;
    wetness.sites += std::popcount(sites);
    double squares = 0;
    for (; single && sites != 0; sites &= sites - 1)
      squares += axis.squared_distance(word * kWordBits + std::countr_zero(sites)) + line_squared;
    wetness.squares += squares;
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

Tally tally_of_rings(const Lattice& lattice) {
  const Index per_line = lattice.ring().replicas_in_line();
  Tally tally;
  Wetness wetness;
  engine::scan_on_first({.read = {lattice.grid()}, .whole_rows = false},
                        [&](Rect part, std::span<const RawView> grids) {
                          for (Index replica = part.top * per_line;
                               replica < std::min(part.bottom * per_line, lattice.replicas()); ++replica) {
                            add_wetness(lattice, replica, grids[0].as<Word>().row(replica / per_line),
                                        part.left, part.right, 0, wetness);
                            if (part.right == lattice.ring().words()) tally.add(std::exchange(wetness, {}));
                          }
                        });
  return tally;
}

Tally tally_of_tori(const Lattice& lattice) {
  const Index per_line = lattice.ring().replicas_in_line();
  const Index words = lattice.ring().words();
  const Axis down(lattice.words().height(), lattice.row);
  std::vector<Wetness> replicas(lattice.ranks().is_first() ? lattice.replicas() : 0);
  engine::scan_on_first({.read = {lattice.grid()}}, [&](Rect part, std::span<const RawView> grids) {
    for (Index line = part.top; line < part.bottom; ++line) {
      for (Index replica = 0; replica < lattice.replicas(); ++replica) {
        add_wetness(lattice, replica, grids[0].as<Word>().row(line) + replica / per_line * words, 0, words,
                    down.squared_distance(line), replicas[replica]);
      }
    }
  });
  Tally tally;
  for (const Wetness replica : replicas) tally.add(replica);
  return tally;
}

}  // namespace

// One rank does the sums, so that they are rounded as in one process.
Observation observe(const Lattice& lattice) {
  const Tally tally =
      lattice.ranks().of_first(lattice.torus_lines() ? tally_of_tori(lattice) : tally_of_rings(lattice));
  return {lattice.row, tally.sizes.mean_x(static_cast<double>(lattice.sites_in_row())), tally.lives.mean_x(1),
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
