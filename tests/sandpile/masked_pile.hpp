// The sandpile on a domain as it is defined, and random domains for it.
#pragma once

#include "scree/sandpile/domain.hpp"
#include "tests/support/piles.hpp"

namespace scree::test {

struct Shape {
  Extent extent;
  std::vector<bool> live;

  sandpile::Domain domain() const {
    return {extent, [this](const sandpile::Domain::AddRun& add) {
              for (Index i = 0; i < extent.cells(); ++i) {
                if (live[i]) add(i / extent.width, i % extent.width, i % extent.width + 1);
              }
            }};
  }
};

// Blocks, holes, thin walls and specks, which may cut it into parts.
inline Shape random_shape(Random& random, Extent extent) {
  Shape shape{extent, std::vector<bool>(extent.cells(), true)};
  for (Index left = random.between(0, 6); left > 0; --left) {
    const Index column = random.between(0, extent.width - 1);
    const Index row = random.between(0, extent.height - 1);
    const Rect block{column, row, column + random.pick<Index>({1, 1, 3, 1 + extent.width / 3, extent.width}),
                     row + random.pick<Index>({1, 1, 3, 1 + extent.height / 3})};
    for (Index i = 0; i < extent.cells(); ++i)
      shape.live[i] = shape.live[i] && !block.contains(i / extent.width, i % extent.width);
  }
  if (const auto odds = random.pick<Index>({0, 0, 0, 2, 9, 200}); odds > 0) {
    for (Index i = 0; i < extent.cells(); ++i) shape.live[i] = shape.live[i] && !random.one_in(odds);
  }
  return shape;
}

class MaskedPile {
 public:
  MaskedPile(Shape shape, Cells start) : shape_(std::move(shape)), pile_(shape_.extent, std::move(start)) {
    drain();
  }

  const Cells& heights() const { return pile_.heights; }
  const Cells& odometer() const { return pile_.odometer; }

  void sweep_synchronously() {
    pile_.sweep_synchronously();
    drain();
  }

  MaskedPile& stabilise() {
    for (; !pile_.stable(); drain()) {
      for (Index i = 0; i < shape_.extent.cells(); ++i) {
        if (shape_.live[i]) pile_.topple(i, pile_.heights[i] / 4);
      }
    }
    return *this;
  }

  // Every sink gives each neighbour a grain.
  MaskedPile& topple_the_sink() {
    const auto [width, height] = shape_.extent;
    const auto is_sink = [this](Index row, Index column) {
      return !Rect::of(shape_.extent).contains(row, column) ||
             !shape_.live[row * shape_.extent.width + column];
    };
    for (Index i = 0; i < width * height; ++i) {
      for (const Index step : {-1, 1}) {
        pile_.heights[i] += is_sink(i / width + step, i % width) ? 1 : 0;
        pile_.heights[i] += is_sink(i / width, i % width + step) ? 1 : 0;
      }
    }
    drain();
    return stabilise();
  }

  bool is_recurrent() const { return MaskedPile(*this).topple_the_sink().heights() == heights(); }

  MaskedPile& make_recurrent() {
    for (Cells before; before != heights(); topple_the_sink()) before = heights();
    return *this;
  }

 private:
  void drain() {
    for (Index i = 0; i < shape_.extent.cells(); ++i)
      pile_.heights[i] = shape_.live[i] ? pile_.heights[i] : 0;
  }

  Shape shape_;
  ReferencePile pile_;
};

}  // namespace scree::test
