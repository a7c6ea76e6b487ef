// The Oslo model, 64 sites to a word. In a step, every site above its threshold topples once:
//
//     it gives 1 to each neighbour and draws a new threshold, 1 or 2. The last site is its own right
//     neighbour.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/avalanche/oslo_dynamics.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <utility>
#include <vector>

#include "codelets/avalanche/dynamics.hpp"
#include "codelets/avalanche/random.hpp"

#ifndef SCREE_OSLO_TYPES
#define SCREE_OSLO_TYPES
namespace scree::avalanche {
namespace {

// A slope is 0, 1 or 2, once the two that a toppling takes are off.
struct Slopes {
  std::uint64_t ones, twos;
  std::uint64_t holds_two;  // the threshold
};

struct Passing {
  std::uint64_t falling = 0;
  std::uint64_t toppled = 0;  // in this avalanche
  std::uint64_t sites = 0;
  std::uint64_t last_site = 0;
};

}  // namespace
}  // namespace scree::avalanche
#endif

// The targets differ only in how they count bits.
HWY_BEFORE_NAMESPACE();
namespace scree::avalanche::HWY_NAMESPACE {
namespace {

// Of the words from `first` to `last`. A grain comes from the left if `from_left` is 1. Returns the sites
// that topple next.
HWY_INLINE Index step_line(Slopes* HWY_RESTRICT pile, Passing* HWY_RESTRICT line, Index first, Index last,
                           std::uint64_t from_left, Draws& draws) {
  Index topplings = 0;
  for (Index word = first; word <= last; ++word) {
    auto [ones, twos, holds_two] = pile[word];
    const std::uint64_t fell = line[word].falling;
    const std::uint64_t left = (fell << 1 | from_left) & line[word].sites;
    const std::uint64_t right = fell >> 1 | line[word + 1].falling << 63 | (fell & line[word].last_site);
    from_left = fell >> 63;
    holds_two ^= fell & draws.word();
    const std::uint64_t carry = (left & right) | (ones & (left | right));
    const std::uint64_t fours = twos & carry;
    ones ^= left ^ right;
    twos ^= carry;
    const std::uint64_t falls = fours | (twos & (ones | ~holds_two));
    pile[word] = {ones, fours | (twos & ~falls), holds_two};
    line[word].falling = falls;
    line[word].toppled |= falls;
    topplings += std::popcount(falls);
  }
  return topplings;
}

HWY_NOINLINE void count_falling(const Passing* line, Index first, Index last, View<std::uint16_t> odometer) {
  for (Index word = first; word <= last; ++word) {
    for (std::uint64_t bits = line[word].falling; bits != 0; bits &= bits - 1) {
      std::uint16_t& count = odometer(0, 64 * word + std::countr_zero(bits));
      count += count < UINT16_MAX ? 1 : 0;
    }
  }
}

// `line` has a word after its last.
Avalanche spread_along(Slopes* pile, Passing* line, Index words, Draws draws,
                       const View<std::uint16_t>* odometer, const std::function<void()>& check_in) {
  // In so many steps, topplings get half a word farther at most.
  constexpr Index kStepsInRange = 32;
  Avalanche avalanche;
  Index first = 0;
  Index last = 0;
  for (Index falling = step_line(pile, line, 0, 0, 1, draws); falling > 0;
       falling = step_line(pile, line, first, last, 0, draws)) {
    if (HWY_UNLIKELY(odometer != nullptr)) count_falling(line, first, last, *odometer);
    avalanche.topplings += falling;
    avalanche.loss += (line[words - 1].falling & line[words - 1].last_site) != 0 ? 1 : 0;
    if (++avalanche.duration % kStepsInRange != 0) continue;
    if (avalanche.duration % (1024 * kStepsInRange) == 0) check_in();
    while (line[first].falling == 0) ++first;
    while (line[last].falling == 0) --last;
    if (first > 0 && line[first].falling << kStepsInRange != 0) --first;
    if (last + 1 < words && line[last].falling >> kStepsInRange != 0) ++last;
  }
  for (Index word = 0; word < words && line[word].toppled != 0; ++word)
    avalanche.area += std::popcount(std::exchange(line[word].toppled, 0));
  return avalanche;
}

}  // namespace
}  // namespace scree::avalanche::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scree::avalanche {
namespace {

HWY_EXPORT(spread_along);

class OsloDynamics : public Dynamics {
 public:
  explicit OsloDynamics(Index sites)
      : sites_(sites), words_(divide_up(sites, 64)), line_(words_ + 1), before_(words_) {
    for (Index word = 0; word < words_; ++word)
      line_[word].sites = UINT64_MAX >> std::max<Index>(0, 64 * (word + 1) - sites);
    line_[words_ - 1].last_site = std::uint64_t{1} << (sites - 1) % 64;
  }

  // A grain on the steepest pile leaves a draw from the stationary state, as Dhar showed.
  Index start(Stream stream, std::byte* pile) override {
    for (Index word = 0; word < words_; ++word)
      reinterpret_cast<Slopes*>(pile)[word] = {0, line_[word].sites, UINT64_MAX};
    return drop(pile, {}, stream, kFirstWarmUpGrain).topplings;
  }

  Avalanche drop(std::byte* pile, Site /*site*/, Stream stream, Index grain) override {
    auto* slopes = reinterpret_cast<Slopes*>(pile);
    std::copy_n(slopes, words_, before_.begin());
    draws_ = Draws(stream, Use::topplings, grain);
    return HWY_DYNAMIC_DISPATCH(spread_along)(slopes, line_.data(), words_, draws_, nullptr, check_in);
  }

  void record(std::byte* /*pile*/, Site /*site*/, View<std::uint16_t> odometer) override {
    HWY_DYNAMIC_DISPATCH(spread_along)(before_.data(), line_.data(), words_, draws_, &odometer, check_in);
  }

  HeightCounts count_heights(const std::byte* pile) const override {
    HeightCounts counts{};
    for (const Slopes& slopes : std::span(reinterpret_cast<const Slopes*>(pile), words_)) {
      counts[1] += std::popcount(slopes.ones);
      counts[2] += std::popcount(slopes.twos);
    }
    counts[0] = sites_ - counts[1] - counts[2];
    return counts;
  }

  int height(const std::byte* pile, Site site) const override {
    const Slopes& slopes = reinterpret_cast<const Slopes*>(pile)[site.column / 64];
    return static_cast<int>((slopes.ones >> site.column % 64 & 1) +
                            2 * (slopes.twos >> site.column % 64 & 1));
  }

 private:
  const Index sites_;
  const Index words_;
  std::vector<Passing> line_;
  // Of the last avalanche, so that it can be run again.
  std::vector<Slopes> before_;
  Draws draws_{{}, Use::topplings, 0};
};

}  // namespace

Footprint oslo_footprint(Index sites) {
  const Index words = divide_up(sites, 64);
  return {words * Index{sizeof(Slopes)}, (words + 1) * Index{sizeof(Slopes) + sizeof(Passing)}, 7};
}

std::unique_ptr<Dynamics> oslo_dynamics(Index sites) { return std::make_unique<OsloDynamics>(sites); }

}  // namespace scree::avalanche
#endif
