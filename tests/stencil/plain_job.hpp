// A run with everything that a rule can be given, as it is defined, sharing no code with the library.
#pragma once

#include <cmath>
#include <utility>

#include "scree/stencil/attributes.hpp"
#include "scree/stencil/options.hpp"
#include "tests/support/random.hpp"

namespace scree::test {

using Indices = std::array<Index, 3>;  // layer, row, column

// Philox4x32-10, as its paper gives it.
inline std::array<std::uint32_t, 4> plain_philox(std::array<std::uint32_t, 4> words, std::uint64_t key) {
  std::array<std::uint32_t, 2> keys{static_cast<std::uint32_t>(key >> 32), static_cast<std::uint32_t>(key)};
  for (int round = 0; round < 10; ++round, keys = {keys[0] + 0x9E3779B9, keys[1] + 0xBB67AE85}) {
    const std::array products{words[0] * std::uint64_t{0xD2511F53}, words[2] * std::uint64_t{0xCD9E8D57}};
    words = {static_cast<std::uint32_t>(products[1] >> 32) ^ words[1] ^ keys[0],
             static_cast<std::uint32_t>(products[1]),
             static_cast<std::uint32_t>(products[0] >> 32) ^ words[3] ^ keys[1],
             static_cast<std::uint32_t>(products[0])};
  }
  return words;
}

// As docs/stencils.md defines it.
inline double plain_random(std::uint64_t seed, Index step, Indices place, int number) {
  const auto word = [](Index value) { return static_cast<std::uint32_t>(value); };
  const auto key = plain_philox({word(step), word(step >> 32), 0, 0}, seed);
  const auto words = plain_philox({word(place[2] / 2), word(place[1]), word(place[0]), word(number)},
                                  std::uint64_t{key[0]} << 32 | key[1]);
  const Index first = place[2] % 2 * 2;
  return static_cast<double>(std::uint64_t{words[first]} << 20 | words[first + 1] >> 12) * 0x1p-52;
}

// A rule also has kDimensions, kVariesInTime, any_cell and plus; and any_map, if it has read-only cells. Its
// residuals must add up without rounding.
template <class Rule>
struct PlainJob {
  using Cell = typename Rule::Cell;
  using Side = stencil::Boundary<Cell>;
  static constexpr bool kHasMap = requires { typename Rule::ReadOnly; };
  static constexpr bool kIsFlat = Rule::kDimensions == 2;

  static auto any_map(Random& random) {
    if constexpr (kHasMap) {
      return Rule::any_map(random);
    } else {
      return 0;
    }
  }
  using Map = decltype(any_map(std::declval<Random&>()));

  struct Source {
    Indices place;
    std::array<Cell, 3> amounts;  // in turn
  };

  template <bool kIsMap>
  struct Near {
    SCREE_HOST_DEVICE auto operator()(Index down, Index right) const { return (*this)(0, down, right); }
    SCREE_HOST_DEVICE std::conditional_t<kIsMap, Map, Cell> operator()(Index deeper, Index down,
                                                                       Index right) const {
#ifdef __CUDA_ARCH__
      return {};
#else
      return job->template at<kIsMap>({place[0] + deeper, place[1] + down, place[2] + right});
#endif
    }
    SCREE_HOST_DEVICE Index layer() const { return place[0]; }
    SCREE_HOST_DEVICE Index row() const { return place[1]; }
    SCREE_HOST_DEVICE Index column() const { return place[2]; }
    SCREE_HOST_DEVICE Index step() const { return job->step; }
    SCREE_HOST_DEVICE double random([[maybe_unused]] int number = 0) const {
#ifdef __CUDA_ARCH__
      return 0;
#else
      return plain_random(job->seed, job->step, {place[0], place[1], place[2]}, number);
#endif
    }

    const PlainJob* job;
    Index place[3];
  };

  PlainJob(Random& random, Indices its_size, bool may_wrap = true) : size(its_size) {
    for (std::size_t axis = kIsFlat ? 1 : 0; axis < 3; ++axis) {
      const bool wraps = random.one_in(3) && (may_wrap || (axis == 2 && !kIsFlat));
      for (Side& side : sides[axis])
        side = wraps              ? Side::periodic()
               : random.one_in(2) ? Side::mirror()
                                  : Side::fixed(Rule::any_cell(random));
    }
    for (Index i = 0; i < size[0] * size[1] * size[2]; ++i) {
      cells.push_back(Rule::any_cell(random));
      maps.push_back(any_map(random));
    }
    step = random.pick<Index>({0, 0, 7, (Index{1} << 32) - 3});
    seed = random.between(0, Index{1} << 40);
    for (Index count = random.pick<Index>({0, 0, 1, 4}); count > 0; --count) {
      const Indices place = sources.empty() || random.one_in(2) ? any_place(random) : sources.back().place;
      sources.push_back({place, {Rule::any_cell(random), Rule::any_cell(random), Rule::any_cell(random)}});
    }
    for (Index count = random.pick<Index>({0, 0, 1, 5}); count > 0; --count)
      probes.push_back(sources.empty() || random.one_in(2) ? any_place(random) : sources.back().place);
    if (random.one_in(2))
      reduction = {
          random.one_in(2) ? stencil::Reduction::sum : stencil::Reduction::maximum, {}, random.between(1, 9)};
  }

  Indices any_place(Random& random) const {
    return {random.between(0, size[0] - 1), random.between(0, size[1] - 1), random.between(0, size[2] - 1)};
  }
  Index index_of(Indices place) const { return (place[0] * size[1] + place[1]) * size[2] + place[2]; }
  static stencil::Place place_of(Indices place) {
    return kIsFlat ? stencil::Place(place[1], place[2]) : stencil::Place(place[0], place[1], place[2]);
  }

  template <bool kIsMap>
  std::conditional_t<kIsMap, Map, Cell> at(Indices place) const {
    for (const std::size_t axis : {2, 1, 0}) {
      for (Index& index = place[axis]; index < 0 || index >= size[axis];) {
        const Side& side = sides[axis][index < 0 ? 0 : 1];
        if constexpr (!kIsMap) {
          if (side.kind() == BoundaryKind::fixed) return side.value();
        }
        const Index over = index < 0 ? index + size[axis] : index - size[axis];
        index = side.kind() == BoundaryKind::periodic ? over : size[axis] - 1 - over;
      }
    }
    if constexpr (kIsMap) {
      return maps[index_of(place)];
    } else {
      return cells[index_of(place)];
    }
  }

  std::vector<Cell> next_cells() const {
    std::vector<Cell> next;
    for (Index i = 0; i < std::ssize(cells); ++i) {
      const Near<false> near{this, {i / size[2] / size[1], i / size[2] % size[1], i % size[2]}};
      if constexpr (kHasMap) {
        next.push_back(Rule()(near, Near<true>{this, {near.layer(), near.row(), near.column()}}));
      } else {
        next.push_back(Rule()(near));
      }
    }
    for (const auto& [place, amounts] : sources)
      next[index_of(place)] = Rule::plus(next[index_of(place)], amounts[step % 3]);
    return next;
  }

  // Returns the steps that count.
  Index run(Index limit) {
    const bool may_rest = !Rule::kVariesInTime && sources.empty() && probes.empty();
    for (Index steps = 0; steps < limit; ++steps) {
      const std::vector<Cell> old = std::exchange(cells, next_cells());
      is_at_rest = may_rest && old == cells;
      if (is_at_rest && !reduction) return steps;
      ++step;
      for (const Indices& place : probes) samples.push_back(cells[index_of(place)]);
      is_at_rest = is_at_rest && step % reduction->every == 0;
      if (!reduction || step % reduction->every != 0) continue;
      double value = reduction->kind == stencil::Reduction::sum ? 0 : -HUGE_VAL;
      for (std::size_t i = 0; i < cells.size(); ++i) {
        const double residual = Rule().residual(old[i], cells[i]);
        value = reduction->kind == stencil::Reduction::sum ? value + residual : std::max(value, residual);
      }
      reduction->values.push_back({step, value});
      if (is_at_rest || (reduction->tolerance && value <= *reduction->tolerance)) return steps + 1;
    }
    return limit;
  }

  Indices size;
  std::array<std::array<Side, 2>, 3> sides;
  std::vector<Cell> cells;
  std::vector<Map> maps;
  Index step = 0;
  std::uint64_t seed = 0;
  std::vector<Source> sources;
  std::vector<Indices> probes;
  std::vector<Cell> samples;
  std::optional<stencil::Reduction> reduction;
  bool is_at_rest = false;
};

}  // namespace scree::test
