// What a launch tells the CUDA and OpenCL kernels, and what they answer. opencl_kernel.cpp has the same in C.
#pragma once

#include <cstdint>

#include "scree/geometry/rect.hpp"

namespace scree::stencil::detail {

// A launch takes one step, with a thread for each cell of `computed`.
struct StepParameters {
  Index from, to, rule, outside, value_bits, report;  // bytes into the workspace
  Index step;                                         // from 1
  Index mirrors;  // a bit for each side that is one: left, top, right, bottom
  Extent padded;
  Rect computed, owned;
};

struct StepReport {
  std::int32_t last_change;
  std::int32_t read_past_radius;
  std::int32_t fuses;  // the kernel was compiled to round a * b + c once
  float near_one;      // for finding that out
};

}  // namespace scree::stencil::detail
