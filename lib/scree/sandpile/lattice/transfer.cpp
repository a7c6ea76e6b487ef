#include "scree/sandpile/lattice/transfer.hpp"

#include <cmath>
#include <numeric>
#include <utility>

namespace scree::sandpile::lattice {
namespace {

bool goes_to_fine(Transfer::Kind kind) {
  return kind == Transfer::Kind::interpolate || kind == Transfer::Kind::enlarge;
}

// The spacings between the sinks of an open axis, or round a periodic one.
Index spacings(LatticeAxis axis) { return axis.length + (axis.periodic ? 0 : 1); }

// Rows after their pass along x. A row is wanted by several of the target's in turn, so each of the up to
// eight that are in use along y and z has a place of its own.
template <class Value>
class RowCache {
 public:
  explicit RowCache(Index width) : width_(width) {}

  template <class Fill>
  const Value* get(Index row, Index place, const Fill& fill) {
    auto& [held, values] = entries_[place];
    values.resize(width_);
    if (std::exchange(held, row + 1) != row + 1) fill(values.data());
    return values.data();
  }

 private:
  Index width_;
  std::array<std::pair<Index, std::vector<Value>>, 8> entries_{};
};

}  // namespace

double spacing_ratio(LatticeAxis fine, LatticeAxis coarse) {
  return static_cast<double>(spacings(fine)) / static_cast<double>(spacings(coarse));
}

Between place_among(Index index, LatticeAxis fine, LatticeAxis coarse) {
  // Counted in halves, so that the two grids' middles coincide on either kind of axis.
  const Index place = fine.periodic ? (2 * index + 1) * spacings(coarse) + spacings(fine)
                                    : (2 * index + 2) * spacings(coarse);
  const Index unit = 2 * spacings(fine);
  return {place / unit - 1, static_cast<double>(place % unit) / static_cast<double>(unit)};
}

Transfer::Taps Transfer::taps_of(Kind kind, LatticeAxis fine, LatticeAxis coarse) {
  std::vector<std::vector<std::pair<Index, double>>> lists((goes_to_fine(kind) ? fine : coarse).length);
  for (Index index = 0; index < fine.length; ++index) {
    const auto [before, past] = place_among(index, fine, coarse);
    for (const auto& [cell, weight] :
         {std::pair(coarse.wrapped(before), 1 - past), {coarse.wrapped(before + 1), past}}) {
      if (cell < 0 || weight == 0) continue;
      goes_to_fine(kind) ? lists[index].emplace_back(cell, weight) : lists[cell].emplace_back(index, weight);
    }
  }
  Taps taps;
  for (const auto& list : lists) taps.count = std::max(taps.count, std::ssize(list));
  for (auto& list : lists) {
    double total = 0;
    for (const auto& [source, weight] : list) total += weight;
    list.resize(taps.count, {list.front().first, 0});
    for (const auto& [source, weight] : list) {
      taps.sources.push_back(static_cast<std::int32_t>(source));
      taps.weights.push_back(
          static_cast<float>(kind == Kind::enlarge || kind == Kind::average ? weight / total : weight));
    }
  }
  return taps;
}

Transfer::Transfer(Kind kind, const LatticeGraph& fine, const LatticeGraph& coarse)
    : from_(goes_to_fine(kind) ? coarse : fine),
      to_(goes_to_fine(kind) ? fine : coarse),
      x_(taps_of(kind, fine.x, coarse.x)),
      y_(taps_of(kind, fine.y, coarse.y)),
      z_(taps_of(kind, fine.z, coarse.z)) {}

// A few more than are read.
engine::FetchedRows::Range Transfer::rows_for(Rect block) const {
  const LatticeAxis from = from_.is_solid() ? from_.z : from_.y;
  const LatticeAxis to = to_.is_solid() ? to_.z : to_.y;
  const Index spare = 2 + divide_up(spacings(from), spacings(to));
  const auto near = [&](Index row) { return row / to_.row_reach() * spacings(from) / spacings(to); };
  return {(near(block.top) - spare) * from_.row_reach(),
          (near(block.bottom - 1) + 2 * spare) * from_.row_reach()};
}

template <class Value>
void Transfer::run(runtime::Session& session, const engine::DistributedView& source, bool holds_heights,
                   const engine::DistributedView& target,
                   const std::function<void(Index, std::span<const Value>)>& take) const {
  const engine::FetchedRows rows(source, target, [this](Rect block) { return rows_for(block); });
  const auto along_x = [this](const auto* values, Value* out) {
    const auto pass = [&](auto count) {
      const std::int32_t* sources = x_.sources.data();
      const float* weights = x_.weights.data();
      for (Index column = 0; column < to_.x.length; ++column, sources += count, weights += count) {
        Value sum = 0;
        for (Index tap = 0; tap < count; ++tap)
          sum += weights[tap] * static_cast<Value>(values[sources[tap]]);
        out[column] = sum;
      }
    };
    x_.count == 2 ? pass(std::integral_constant<Index, 2>()) : pass(x_.count);
  };
  // The pass along x is not vectorised, so it is made on whichever grid has fewer rows.
  const bool widens_first = to_.cells().height > from_.cells().height && y_.count <= 2 && z_.count <= 2;
  target.for_each_slice(session, "lattice_transfer", [&](Rect slice) {
    RowCache<Value> widened(to_.x.length);
    std::vector<std::vector<Value>> converted(y_.count * z_.count);
    std::vector<WeightedRow<Value>> terms;
    std::vector<Value> sums(from_.x.length);
    std::vector<Value> values(to_.x.length);
    const auto read = [&](Index row) {
      if (!holds_heights) return rows.row_of<Value>(row);
      std::vector<Value>& copy = converted[terms.size()];
      visit_unsigned(rows.row(row),
                     [&](auto typed) { copy.assign(typed.row(0), typed.row(0) + typed.width()); });
      return std::as_const(copy).data();
    };
    for (Index row = slice.top; row < slice.bottom; ++row) {
      terms.clear();
      for (Index tap = 0; tap < y_.count * z_.count; ++tap) {
        const Index down = row % to_.y.length * y_.count + tap % y_.count;
        const Index deeper = row / to_.y.length * z_.count + tap / y_.count;
        const Value weight = Value{y_.weights[down]} * z_.weights[deeper];
        if (weight == 0) continue;
        const Index other = z_.sources[deeper] * from_.y.length + y_.sources[down];
        // Only round an odd periodic axis do two rows in use have one parity.
        const Index place = y_.sources[down] % 2 + (y_.sources[down] == 0 ? 2 : 0) + tap / y_.count * 4;
        const Value* term = widens_first
                                ? widened.get(other, place, [&](Value* out) { along_x(read(other), out); })
                                : read(other);
        terms.push_back({term, weight, weight});
      }
      weighted_sum(terms, widens_first ? values : sums);
      if (!widens_first) along_x(sums.data(), values.data());
      take(row, values);
    }
  });
}

template void Transfer::run(runtime::Session&, const engine::DistributedView&, bool,
                            const engine::DistributedView&,
                            const std::function<void(Index, std::span<const float>)>&) const;
template void Transfer::run(runtime::Session&, const engine::DistributedView&, bool,
                            const engine::DistributedView&,
                            const std::function<void(Index, std::span<const double>)>&) const;

}  // namespace scree::sandpile::lattice
