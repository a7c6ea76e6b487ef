#pragma once

#include <string>
#include <string_view>

#include "scree/geometry/rect.hpp"

namespace scree::stencil::detail {

struct OpenClRule {
  std::string_view text;
  int dimensions = 2;
  int radius = 0;
  // 0 for a rule without parameters, or without read-only fields.
  Index rule_bytes = 0;
  Index read_only_bytes = 0;
  Index cell_bytes = 0;
  bool has_residual = false;
};

// The whole OpenCL program around a rule's text. Only a program that `reduces` needs doubles of the device.
std::string opencl_kernel(const OpenClRule& rule, bool reduces);

}  // namespace scree::stencil::detail
