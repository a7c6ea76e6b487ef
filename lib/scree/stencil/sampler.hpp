// Tries a rule on single cells of a field, outside any task.
#pragma once

#include "scree/geometry/grid.hpp"
#include "scree/stencil/draws.hpp"
#include "scree/stencil/line.hpp"
#include "scree/stencil/shape.hpp"

namespace scree::stencil::detail {

// A sample is a cell's place, its neighbourhood, and its read-only neighbourhood, as bytes.
Index sample_bytes(const Form& form);

// Up to `count` samples, of cells whose neighbours all lie in this rank's blocks. A rule may rely on what its
// model keeps true, so it is shown only neighbourhoods that the field has.
std::vector<std::byte> take_samples(const Form& form, const Shape& shape, const Piece& cells,
                                    const Piece& read_only, Index count);

// A sample, laid out for the rule's loop.
class LoadedSample {
 public:
  LoadedSample(const Form& form, std::span<const std::byte> sample, Index step);

  // The cell's next value, with zeros for its padding. It is good until the next call.
  std::span<const std::byte> evaluate();

 private:
  const Form& form_;
  const Triple size_ = Box::at({}).grown(form_.radii()).extent();
  const Index rows_ = size_[kRows] * size_[kLayers];
  const LineLayout layout_{form_.cell, size_[kColumns], 0};
  const LineLayout read_only_{form_.read_only, size_[kColumns], 0};
  const Buffer memory_{(rows_ + 1) * layout_.bytes() + rows_ * read_only_.bytes()};
  std::vector<std::byte*> lines_;  // the next cell's, the old cells', and the read-only cells'
  Draws draws_{form_, size_[kColumns]};
  RowWork work_;
  std::vector<std::byte> next_;
};

}  // namespace scree::stencil::detail
