#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/sandpile/counts.cpp"
#include "codelets/sandpile/counts.hpp"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <bit>

HWY_BEFORE_NAMESPACE();
namespace scree::sandpile::HWY_NAMESPACE {

std::uint64_t add_laplacian(NeighbouringRows<std::uint64_t> counts, std::span<std::uint64_t> grains) {
  const auto [above, here, below] = counts;
  std::uint64_t* HWY_RESTRICT out = grains.data();
  std::uint64_t seen = 0;
  for (std::ptrdiff_t i = 0, end = std::ssize(grains); i < end; ++i) {
    const std::uint64_t sum = out[i] + above[i] + below[i] + here[i - 1] + here[i + 1] - 4 * here[i];
    const std::uint64_t is_negative = sum >> 63;
    out[i] = sum;
    seen |= (sum ^ -is_negative) + is_negative;
  }
  return seen;
}

void march_row(const std::uint64_t* above, const std::uint64_t* here, const std::uint64_t* start,
               std::span<std::uint64_t> result) {
  std::uint64_t* HWY_RESTRICT out = result.data();
  for (std::ptrdiff_t i = 0, end = std::ssize(result); i < end; ++i)
    out[i] += 4 * here[i] - here[i - 1] - here[i + 1] - above[i] - start[i];
}

void round_counts(std::span<std::uint64_t> cells, std::uint64_t raised) {
  // Doubles are clamped by their bits, since compilers don't vectorise comparisons that may trap.
  constexpr auto kMost = std::bit_cast<std::int64_t>(0x1p63 - 1024);
  const double offset = static_cast<double>(raised) + 0.5;
  for (std::uint64_t& cell : cells) {
    const auto bits = std::bit_cast<std::int64_t>(std::bit_cast<double>(cell) + offset);
    cell = static_cast<std::int64_t>(std::bit_cast<double>(std::min(std::max<std::int64_t>(bits, 0), kMost)));
  }
}

void lower_counts(const std::uint64_t* counts, const std::uint64_t* drops, std::span<std::uint64_t> lowered) {
  constexpr std::ptrdiff_t kRun = 128;
  std::uint64_t* HWY_RESTRICT out = lowered.data();
  for (std::ptrdiff_t first = 0; first < std::ssize(lowered); first += kRun) {
    const std::ptrdiff_t end = std::min(first + kRun, std::ssize(lowered));
    std::uint64_t small_counts = 0;
    for (std::ptrdiff_t i = first; i < end; ++i) {
      const std::uint64_t is_small = counts[i] / 2 < drops[i] ? UINT64_MAX : 0;
      out[i] = (counts[i] - drops[i]) & ~is_small;
      small_counts |= counts[i] & is_small;
    }
    for (std::ptrdiff_t i = first; small_counts != 0 && i < end; ++i) {
      if (counts[i] / 2 >= drops[i]) continue;
      const auto count = static_cast<double>(counts[i]);
      out[i] = static_cast<std::uint64_t>(count * count / (4 * static_cast<double>(drops[i])));
    }
  }
}

void mark_zeros(const std::uint64_t* counts, std::span<std::int8_t> marks) {
  std::int8_t* HWY_RESTRICT out = marks.data();
  for (std::ptrdiff_t i = 0, end = std::ssize(marks); i < end; ++i) out[i] = counts[i] == 0 ? 1 : 0;
}

}  // namespace scree::sandpile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scree::sandpile {

HWY_EXPORT(add_laplacian);
HWY_EXPORT(march_row);
HWY_EXPORT(round_counts);
HWY_EXPORT(lower_counts);
HWY_EXPORT(mark_zeros);

std::uint64_t add_laplacian(NeighbouringRows<std::uint64_t> counts,
                            std::span<std::uint64_t> grains) noexcept {
  return HWY_DYNAMIC_DISPATCH(add_laplacian)(counts, grains);
}

void march_row(const std::uint64_t* above, const std::uint64_t* here, const std::uint64_t* start,
               std::span<std::uint64_t> result) noexcept {
  HWY_DYNAMIC_DISPATCH(march_row)(above, here, start, result);
}

void round_counts(std::span<std::uint64_t> cells, std::uint64_t raised) noexcept {
  HWY_DYNAMIC_DISPATCH(round_counts)(cells, raised);
}

void lower_counts(const std::uint64_t* counts, const std::uint64_t* drops,
                  std::span<std::uint64_t> lowered) noexcept {
  HWY_DYNAMIC_DISPATCH(lower_counts)(counts, drops, lowered);
}

void mark_zeros(const std::uint64_t* counts, std::span<std::int8_t> marks) noexcept {
  HWY_DYNAMIC_DISPATCH(mark_zeros)(counts, marks);
}

}  // namespace scree::sandpile
#endif
