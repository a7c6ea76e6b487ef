#include "scree/sandpile/odometer.hpp"

#include "scree/sandpile/head_start/march.hpp"

namespace scree::sandpile {

Odometer march_odometer(RawView start, RawView result, std::span<const std::uint64_t> top_row,
                        const runtime::Ranks& ranks) {
  Odometer odometer(start.extent(), {ranks});
  march(nullptr, {start.extent()}, start, result, top_row, odometer);
  return odometer;
}

}  // namespace scree::sandpile
