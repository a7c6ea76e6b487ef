#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/lattice/weighted_sum.cpp"
#include "codelets/lattice/weighted_sum.hpp"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <array>

HWY_BEFORE_NAMESPACE();
namespace scree::sandpile::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Sets `kVectors` vectors of sums, from `first` on. Nothing is fused, so all processors round alike.
template <std::size_t kVectors, class Tag, class Value>
HWY_INLINE void sum_vectors(Tag tag, std::span<const WeightedRow<Value>> rows, Index first, Value* sums) {
  const auto lanes = static_cast<Index>(hn::Lanes(tag));
  std::array<hn::Vec<Tag>, kVectors> totals{};
  totals.fill(hn::Zero(tag));
  for (const auto& [values, even, odd] : rows) {
    const auto weights = first % 2 == 0 ? hn::OddEven(hn::Set(tag, odd), hn::Set(tag, even))
                                        : hn::OddEven(hn::Set(tag, even), hn::Set(tag, odd));
    for (std::size_t i = 0; i < kVectors; ++i) {
      const auto loaded = hn::LoadU(tag, values + first + i * lanes);
      if constexpr (std::is_integral_v<Value>) {
        totals[i] = hn::Add(totals[i], hn::And(loaded, hn::Sub(hn::Zero(tag), weights)));
      } else {
        totals[i] = hn::Add(totals[i], hn::Mul(loaded, weights));
      }
    }
  }
  for (std::size_t i = 0; i < kVectors; ++i) hn::StoreU(totals[i], tag, sums + first + i * lanes);
}

template <class Value>
HWY_INLINE void sum_rows(std::span<const WeightedRow<Value>> rows, std::span<Value> sums) {
  constexpr Index kAtOnce = 4;
  const hn::CappedTag<Value, 16> tag;
  const auto lanes = static_cast<Index>(hn::Lanes(tag));
  const Index count = std::ssize(sums);
  Index done = 0;
  for (; lanes > 1 && done + kAtOnce * lanes <= count; done += kAtOnce * lanes)
    sum_vectors<kAtOnce>(tag, rows, done, sums.data());
  // The last vector may do some sums again.
  for (; count >= lanes && done < count; done += lanes)
    sum_vectors<1>(tag, rows, std::min(done, count - lanes), sums.data());
  for (; done < count; ++done) sum_vectors<1>(hn::CappedTag<Value, 1>(), rows, done, sums.data());
}

}  // namespace

void sum_floats(std::span<const WeightedRow<float>> rows, std::span<float> sums) { sum_rows(rows, sums); }
void sum_doubles(std::span<const WeightedRow<double>> rows, std::span<double> sums) { sum_rows(rows, sums); }
void sum_counts(std::span<const WeightedRow<std::uint64_t>> rows, std::span<std::uint64_t> sums) {
  sum_rows(rows, sums);
}

}  // namespace scree::sandpile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scree::sandpile {

HWY_EXPORT(sum_floats);
HWY_EXPORT(sum_doubles);
HWY_EXPORT(sum_counts);

void weighted_sum(std::span<const WeightedRow<float>> rows, std::span<float> sums) noexcept {
  HWY_DYNAMIC_DISPATCH(sum_floats)(rows, sums);
}
void weighted_sum(std::span<const WeightedRow<double>> rows, std::span<double> sums) noexcept {
  HWY_DYNAMIC_DISPATCH(sum_doubles)(rows, sums);
}
void weighted_sum(std::span<const WeightedRow<std::uint64_t>> rows, std::span<std::uint64_t> sums) noexcept {
  HWY_DYNAMIC_DISPATCH(sum_counts)(rows, sums);
}

}  // namespace scree::sandpile
#endif
