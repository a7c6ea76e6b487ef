#pragma once

#include <string>
#include <string_view>

#include "scree/geometry/rect.hpp"

namespace scree::stencil::detail {

// The whole OpenCL program around a rule's text. A rule without parameters has 0 bytes.
std::string opencl_kernel(std::string_view rule_text, Index radius, Index cell_bytes, Index rule_bytes);

}  // namespace scree::stencil::detail
