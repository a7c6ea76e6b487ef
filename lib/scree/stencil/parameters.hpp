// The device kernels' parameters, for C++.
#pragma once

#include "scree/stencil/random.hpp"

namespace scree::stencil::detail {

using scree_i64 = std::int64_t;
#include "scree/stencil/parameters.h"

}  // namespace scree::stencil::detail
