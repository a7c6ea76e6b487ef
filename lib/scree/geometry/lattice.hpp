// Which cells are neighbours. Every kernel, solver and proof for a lattice reads the one table here.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "scree/geometry/rect.hpp"

namespace scree {

enum class LatticeKind { square, triangular, honeycomb, moore, cubic };

struct NeighbourOffset {
  int down = 0;
  int right = 0;
  int deeper = 0;

  constexpr bool operator==(const NeighbourOffset&) const = default;
};

inline constexpr int kMostNeighbours = 8;

struct LatticeDescription {
  using Offsets = std::array<NeighbourOffset, kMostNeighbours>;

  constexpr LatticeDescription(std::string_view its_name, int its_degree, Offsets even, Offsets odd)
      : name(its_name), degree(its_degree), offsets{even, odd} {}
  constexpr LatticeDescription(std::string_view its_name, int its_degree, Offsets all)
      : LatticeDescription(its_name, its_degree, all, all) {}

  constexpr bool alternates() const { return offsets[0] != offsets[1]; }

  std::string_view name;
  int degree;
  std::array<Offsets, 2> offsets;  // by the parity of row + column
};

// In the order of the enumeration.
inline constexpr std::array<LatticeDescription, 5> kLattices{
    {{"square", 4, {{{0, -1}, {0, 1}, {-1, 0}, {1, 0}}}},
     {"triangular", 6, {{{0, -1}, {0, 1}, {-1, 0}, {1, 0}, {1, -1}, {-1, 1}}}},
     {"honeycomb", 3, {{{0, -1}, {0, 1}, {1, 0}}}, {{{0, -1}, {0, 1}, {-1, 0}}}},
     {"moore", 8, {{{0, -1}, {0, 1}, {-1, 0}, {1, 0}, {1, -1}, {-1, 1}, {-1, -1}, {1, 1}}}},
     {"cubic", 6, {{{0, -1}, {0, 1}, {-1, 0}, {1, 0}, {0, 0, -1}, {0, 0, 1}}}}}};

constexpr const LatticeDescription& description_of(LatticeKind kind) {
  return kLattices[static_cast<std::size_t>(kind)];
}

std::vector<std::string> lattice_names();
// Throws InputError for an unknown name.
LatticeKind lattice_named(const std::string& name);

// How a grid's cells are joined. A solid of W x H x D cells is a grid of W x (H D), whose rows count on
// through the layers.
struct Connectivity {
  struct Axes {
    bool x = false;  // left joins right
    bool y = false;
    bool z = false;

    constexpr bool any() const { return x || y || z; }
    constexpr bool operator==(const Axes&) const = default;
  };

  LatticeKind lattice = LatticeKind::square;
  Axes periodic = {};
  Index layers = 1;

  constexpr int degree() const { return description_of(lattice).degree; }
  constexpr bool is_solid() const { return lattice == LatticeKind::cubic; }
  constexpr bool has_open_side() const { return !periodic.x || !periodic.y || (is_solid() && !periodic.z); }
  constexpr bool is_open_square() const { return *this == Connectivity{}; }
  // Throws InputError unless a grid of that size can be joined so.
  void check_fits(Extent cells) const;

  constexpr bool operator==(const Connectivity&) const = default;
};

// WxH, or WxHxD for a solid.
std::string size_in_words(Extent cells, const Connectivity& joined);

struct LatticeAxis {
  // From any index. Beyond an open end it is -1.
  constexpr Index wrapped(Index index) const {
    if (index >= 0 && index < length) return index;
    return periodic ? (index % length + length) % length : -1;
  }

  Index length = 1;
  bool periodic = false;
};

// The cells of one grid, and their neighbours. On a short periodic axis, a cell may be another's neighbour
// twice, or its own.
struct LatticeGraph {
  constexpr LatticeGraph() = default;
  constexpr LatticeGraph(const Connectivity& joined, Extent cells)
      : lattice(joined.lattice),
        x{cells.width, joined.periodic.x},
        y{cells.height / joined.layers, joined.periodic.y},
        z{joined.layers, joined.periodic.z} {}

  constexpr Connectivity connectivity() const {
    return {lattice, {x.periodic, y.periodic, z.periodic}, z.length};
  }
  constexpr Extent cells() const { return {x.length, y.length * z.length}; }
  constexpr int degree() const { return description_of(lattice).degree; }
  constexpr bool is_solid() const { return lattice == LatticeKind::cubic; }
  // The most rows between a cell and a neighbour, and whether the last row goes on to the first.
  constexpr Index row_reach() const { return is_solid() ? y.length : 1; }
  constexpr bool wraps_rows() const { return is_solid() ? z.periodic : y.periodic; }

  constexpr std::span<const NeighbourOffset> offsets(Index parity) const {
    return std::span(description_of(lattice).offsets[parity & 1]).first(degree());
  }
  // -1 beyond an open side.
  constexpr Index row_towards(Index row, NeighbourOffset offset) const {
    if (!is_solid()) return y.wrapped(row + offset.down);
    const Index in_layer = y.wrapped(row % y.length + offset.down);
    const Index layer = z.wrapped(row / y.length + offset.deeper);
    return std::min(in_layer, layer) < 0 ? -1 : layer * y.length + in_layer;
  }
  // Calls `action(row, column)` for each neighbour that is in the grid.
  template <class Action>
  constexpr void for_each_neighbour(Index row, Index column, const Action& action) const {
    for (const NeighbourOffset offset : offsets(row + column)) {
      const Index next_row = row_towards(row, offset);
      const Index next_column = x.wrapped(column + offset.right);
      if (std::min(next_row, next_column) >= 0) action(next_row, next_column);
    }
  }

  LatticeKind lattice = LatticeKind::square;
  LatticeAxis x, y, z;
};

}  // namespace scree
