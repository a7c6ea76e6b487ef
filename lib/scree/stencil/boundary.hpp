// What a rule reads beyond each side of its field.
#pragma once

#include "scree/geometry/boundary.hpp"

namespace scree::stencil {

template <class Cell>
class Boundary {
 public:
  // Fixed, at `Cell{}`.
  Boundary() = default;

  static Boundary fixed(const Cell& value) { return {BoundaryKind::fixed, value}; }
  // The opposite side must be periodic too.
  static Boundary periodic() { return {BoundaryKind::periodic, {}}; }
  // It repeats the edge cell, as NumPy's pad(mode="symmetric") does, so nothing diffuses across it.
  static Boundary mirror() { return {BoundaryKind::mirror, {}}; }

  BoundaryKind kind() const { return kind_; }
  const Cell& value() const { return value_; }

 private:
  Boundary(BoundaryKind kind, const Cell& value) : kind_(kind), value_(value) {}

  BoundaryKind kind_ = BoundaryKind::fixed;
  Cell value_ = {};
};

// Beyond a corner, the left or right side applies first.
template <class Cell>
using Boundaries = Sides<Boundary<Cell>>;

// The front lies before layer 0. Beyond an edge or a corner, the first of these applies first.
template <class Cell>
struct Boundaries3D {
  Boundary<Cell> left = {};
  Boundary<Cell> right = {};
  Boundary<Cell> top = {};
  Boundary<Cell> bottom = {};
  Boundary<Cell> front = {};
  Boundary<Cell> back = {};

  static Boundaries3D all(const Boundary<Cell>& side) { return {side, side, side, side, side, side}; }
};

// Those axes are periodic, and the other sides are fixed at `outside`.
template <class Cell>
Boundaries<Cell> boundaries_of(Periodic periodic, const Cell& outside) {
  const auto side = [&](bool wraps) {
    return wraps ? Boundary<Cell>::periodic() : Boundary<Cell>::fixed(outside);
  };
  return {side(periodic.columns), side(periodic.rows), side(periodic.columns), side(periodic.rows)};
}

}  // namespace scree::stencil
