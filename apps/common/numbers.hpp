// Numbers and sizes as people type them. Errors are InputErrors that name the flag.
#pragma once

#include <string_view>

#include "scree/geometry/rect.hpp"

namespace scree::apps {

// A whole number from `least` to 2^63 - 1, read exactly: 1048576, 2^20, 1e6 or 2.5e6.
Index parse_count(std::string_view text, std::string_view flag, Index least = 0);

// All 64 bits, which is one more than a count has.
std::uint64_t parse_seed(std::string_view text);

// A finite number, rounded once to a double.
double parse_real(std::string_view text, std::string_view flag);

// N, or WxH.
Extent parse_extent(std::string_view text, std::string_view flag, Index least);

}  // namespace scree::apps
