// The numbers that `at.random()` gives in the rows at hand.
#pragma once

#include "codelets/stencil/draws.hpp"
#include "scree/stencil/form.hpp"

namespace scree::stencil::detail {

class Draws {
 public:
  Draws(const Form& form, Index width)
      : pitch_(width + 2 * kSpareDraws), draws_(form.uses.first_draw ? kRowsAtOnce * pitch_ : 0) {}

  void draw_for(RowWork& work) {
    for (Index row = 0; row < work.count && !draws_.empty(); ++row) {
      double* draws = &draws_[row * pitch_ + kSpareDraws];
      const auto [column, first_row, layer] = work.place;
      draw_row({work.key, layer, first_row + row, column + work.left, work.right - work.left},
               draws + work.left);
      work.draws[row] = draws;
    }
  }

 private:
  const Index pitch_;
  std::vector<double> draws_;
};

}  // namespace scree::stencil::detail
