// A sandpile on any lattice, laid out for synchronous sweeps. With d neighbours,
//
//     a cell of height h gives h / d to each of them and keeps h mod d.
//
// The cells lie in one flat array, with dead cells between its rows and its layers. A neighbour is then at a
// fixed distance, and the kernels know nothing of rows, sides or sinks.
#pragma once

#include <cstddef>
#include <cstdint>

#include "codelets/sandpile/sweep.hpp"
#include "scree/geometry/lattice.hpp"

namespace scree::sandpile {

// A byte of these for each cell.
enum CellMark : std::uint8_t {
  kLive = 1,     // others hold 0, and lose what they get
  kWatched = 2,  // a SweepResult is about these
  kOdd = 4,      // the parity of row + column
};

// On a periodic axis, the dead cells at each end are given the falling grains of the cells at the other end.
struct FlatShape {
  // A flat lattice has one layer.
  constexpr explicit FlatShape(const LatticeGraph& window)
      : graph(window),
        pitch(round_up(graph.x.length + (graph.x.periodic ? 2 : 1), graph.x.length >= kWide
                                                                        ? kWidestVectorBytes
                                                                    : graph.x.periodic ? 8
                                                                                       : 1)),
        layer_pitch(pitch * (graph.y.length + (graph.y.periodic ? 2 : 1))),
        origin((graph.z.periodic ? layer_pitch : 0) + (graph.y.periodic ? pitch : 0) +
               (graph.x.periodic ? 1 : 0)),
        count(round_up(layer_pitch * (graph.z.length + (graph.z.periodic ? 2 : 0)), kWidestVectorBytes)) {}

  constexpr Index distance_to(NeighbourOffset offset) const {
    return offset.deeper * layer_pitch + offset.down * pitch + offset.right;
  }
  // To the farthest neighbour, in whole vectors.
  constexpr Index reach() const {
    return round_up(graph.is_solid() ? layer_pitch : pitch + 1, kWidestVectorBytes);
  }

  // These join the ends of the periodic axes, in this order. The first takes so many `cells` as whole rows.
  template <class Cell>
  void join_columns(Cell* first, Index cells) const {
    const Index width = graph.x.length;
    const Index step = pitch;
    for (Cell* row = first; graph.x.periodic && row + step <= first + cells; row += step) {
      row[0] = row[width];
      row[width + 1] = row[1];
    }
  }
  // `copy(from, to, count)` copies a run of cells.
  template <class Copy>
  void join_rows_and_layers(const Copy& copy) const {
    const auto join = [&](Index before, Index length, Index unit) {
      copy(before + length * unit, before, unit);
      copy(before + unit, before + (length + 1) * unit, unit);
    };
    for (Index layer = 0; graph.y.periodic && layer < graph.z.length; ++layer)
      join((layer + (graph.z.periodic ? 1 : 0)) * layer_pitch, graph.y.length, pitch);
    if (graph.z.periodic) join(0, graph.z.length, layer_pitch);
  }

  // From this width, whole vectors a row cost less than loads that straddle cache lines.
  static constexpr Index kWide = 512;

  LatticeGraph graph;
  Index pitch;
  Index layer_pitch;
  Index origin;  // the place of the first cell
  Index count;
};

// Calls `action` with the kind as a constant.
template <std::size_t kIndex = 0, class Action>
[[gnu::always_inline]] inline auto visit_lattice(LatticeKind kind, const Action& action) {
  if constexpr (kIndex + 1 < kLattices.size()) {
    if (static_cast<std::size_t>(kind) != kIndex) return visit_lattice<kIndex + 1>(kind, action);
  }
  return action(std::integral_constant<LatticeKind, static_cast<LatticeKind>(kIndex)>());
}

}  // namespace scree::sandpile
