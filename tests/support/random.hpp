// Seeded choices that are the same with every standard library.
#pragma once

#include <random>
#include <vector>

#include "scree/geometry/rect.hpp"

namespace scree::test {

class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  // Both ends included.
  Index between(Index least, Index most) {
    return least + static_cast<Index>(engine_() % (most - least + 1));
  }
  double real(double least, double most) {
    return least + (most - least) * static_cast<double>(engine_() >> 11) * 0x1p-53;
  }
  bool one_in(Index odds) { return between(1, odds) == 1; }

  template <class Item>
  Item pick(const std::vector<Item>& items) {
    return items[between(0, std::ssize(items) - 1)];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace scree::test
