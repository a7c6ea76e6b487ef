#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/lattice/bits.cpp"
#include "codelets/lattice/bits.hpp"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <bit>
#include <utility>

#include "codelets/bit_logic-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::sandpile::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using bit_logic::HWY_NAMESPACE::add_bits;
using bit_logic::HWY_NAMESPACE::choose_bits;

using ByteTag = hn::CappedTag<std::uint8_t, kWidestVectorBytes>;
using Bytes = hn::Vec<ByteTag>;
constexpr Index kByteLanes = hn::MaxLanes(ByteTag());

HWY_INLINE Bytes load_bytes(const std::uint8_t* from) { return hn::LoadU(ByteTag(), from); }
HWY_INLINE void store_bytes(Bytes bits, std::uint8_t* to) { hn::StoreU(bits, ByteTag(), to); }
HWY_INLINE Bytes all_bytes(int value) { return hn::Set(ByteTag(), static_cast<std::uint8_t>(value)); }

enum { kLivePlane, kWatchedPlane, kOddPlane };

HWY_INLINE std::uint8_t* plane_of(const FlatPlanes& planes, int plane) {
  return reinterpret_cast<std::uint8_t*>(planes.memory) + planes.start_of(plane);
}
HWY_INLINE std::array<std::uint8_t*, 3> three_planes(const FlatPlanes& planes, int first) {
  return {plane_of(planes, first), plane_of(planes, first + 1), plane_of(planes, first + 2)};
}
// The first byte says which of the two is the present one.
HWY_INLINE std::uint8_t* falling_of(const FlatPlanes& planes, int steps_on = 0) {
  return plane_of(planes, FlatPlanes::kFalling + (std::to_integer<int>(*planes.memory) + steps_on) % 2);
}

// Calls `action(place in the run, place in the planes, cells, their bit)` for each vector of a run of cells.
template <class Action>
HWY_INLINE void for_each_vector(const FlatPlanes& planes, Index first, Index count, const Action& action) {
  const Index strip = planes.strip;
  int bit = 1 << first / strip;
  for (Index done = 0, place = first % strip; done < count; place = 0, bit *= 2) {
    const Index end = std::min(count, done + strip - place);
    for (; done + kByteLanes <= end; done += kByteLanes, place += kByteLanes)
      action(done, place, kByteLanes, bit);
    if (done < end) action(done, place, end - done, bit);
    done = end;
  }
}

// These two touch no byte beyond the count.
HWY_INLINE Bytes load_first(const std::uint8_t* from, Index count) {
  if (count == kByteLanes) return load_bytes(from);
#if HWY_MEM_OPS_MIGHT_FAULT
  std::array<std::uint8_t, kByteLanes> copy{};
  std::copy_n(from, count, copy.begin());
  return load_bytes(copy.data());
#else
  return hn::MaskedLoad(hn::FirstN(ByteTag(), count), ByteTag(), from);
#endif
}
HWY_INLINE void store_first(Bytes bytes, std::uint8_t* to, Index count) {
  if (count == kByteLanes) return store_bytes(bytes, to);
#if HWY_MEM_OPS_MIGHT_FAULT
  std::array<std::uint8_t, kByteLanes> copy{};
  store_bytes(bytes, copy.data());
  std::copy_n(copy.begin(), count, to);
#else
  hn::BlendedStore(bytes, hn::FirstN(ByteTag(), count), ByteTag(), to);
#endif
}

// Adds bits of one weight to `sum`, and returns the carries.
template <std::size_t kCount>
HWY_INLINE std::array<Bytes, (kCount + 1) / 2> add_column(Bytes& sum, const std::array<Bytes, kCount>& bits) {
  std::array<Bytes, (kCount + 1) / 2> carries{};
  for (std::size_t i = 0; i < kCount / 2; ++i) carries[i] = add_bits(sum, bits[2 * i], bits[2 * i + 1]);
  if constexpr (kCount % 2 == 1) {
    carries.back() = hn::And(sum, bits.back());
    sum = hn::Xor(sum, bits.back());
  }
  return carries;
}

// Adds them to the number whose lowest bit is `rest[0]`, and returns the carry out of its highest.
template <std::size_t kCount>
HWY_INLINE Bytes add_grains(Bytes* rest, const std::array<Bytes, kCount>& grains) {
  if constexpr (kCount == 1) {
    return grains[0];
  } else {
    return add_grains(rest + 1, add_column(rest[0], grains));
  }
}

template <LatticeKind kKind>
class BitSweeps {
 public:
  explicit BitSweeps(const FlatPlanes& planes)
      : turn_(*planes.memory),
        shape_(planes.shape),
        strip_(planes.strip),
        reach_(shape_.reach()),
        rest_(three_planes(planes, FlatPlanes::kRest)),
        marks_(three_planes(planes, FlatPlanes::kMarks)),
        falling_(falling_of(planes)),
        next_falling_(falling_of(planes, 1)) {}

  SweepResult run(Index sweeps, bool lazy) {
    Index last_toppling = 0;
    for (Index sweep = 1; sweep <= sweeps; ++sweep) {
      if (any_falling(marks_[kWatchedPlane], seen_watched_)) {
        last_toppling = sweep;
      } else if (lazy && !any_falling(marks_[kLivePlane], seen_live_)) {
        break;
      }
      join_ends();
      join_strips();
      step();
      std::swap(falling_, next_falling_);
      turn_ ^= std::byte{1};
    }
    return {last_toppling, any_falling(marks_[kWatchedPlane], seen_watched_)};
  }

 private:
  static constexpr const LatticeDescription& kLattice = description_of(kKind);
  static constexpr int kDegree = kLattice.degree;
  static constexpr int kRestBits = std::bit_width(unsigned{kDegree - 1});
  static constexpr bool kIsPowerOfTwo = std::has_single_bit(unsigned{kDegree});
  static_assert(kIsPowerOfTwo || kDegree == 3 << (kRestBits - 2));

  // The search goes on from where it last found one, so it is usually over at once.
  bool any_falling(const std::uint8_t* among, Index& place) const {
    for (Index tried = 0; tried < strip_; tried += kByteLanes) {
      const Bytes found = hn::And(load_bytes(falling_ + place), load_bytes(among + place));
      if (!hn::AllTrue(ByteTag(), hn::Eq(found, all_bytes(0)))) return true;
      place = place + kByteLanes < strip_ ? place + kByteLanes : 0;
    }
    return false;
  }

  void join_ends() const {
    shape_.join_columns(falling_, strip_);
    shape_.join_rows_and_layers(
        [falling = falling_, strip = strip_](Index from, Index to, Index count) HWY_ATTR {
          for (Index part = 0; count > 0; from += part, to += part, count -= part) {
            part = std::min({count, strip - from % strip, strip - to % strip});
            const std::uint8_t* source = falling + from % strip;
            std::uint8_t* target = falling + to % strip;
            const Bytes source_bit = all_bytes(1 << from / strip);
            const Bytes target_bit = all_bytes(1 << to / strip);
            for (Index i = 0; i < part; i += kByteLanes) {
              const Bytes own =
                  hn::IfThenElseZero(hn::FirstN(ByteTag(), std::min(kByteLanes, part - i)), target_bit);
              store_bytes(hn::Or(hn::AndNot(own, load_bytes(target + i)),
                                 hn::IfThenElseZero(hn::TestBit(load_bytes(source + i), source_bit), own)),
                          target + i);
            }
          }
        });
  }

  // Each strip goes on into the next.
  void join_strips() const {
    std::uint8_t* const first = falling_;
    std::uint8_t* const end = first + strip_;
    for (Index i = 0, reach = reach_; i < reach; i += kByteLanes) {
      store_bytes(hn::ShiftLeft<1>(load_bytes(end - reach + i)), first - reach + i);
      store_bytes(hn::ShiftRight<1>(load_bytes(first + i)), end + i);
    }
  }

  HWY_NOINLINE void step() const {
    // Stores of bytes could change any member, so the loop reads none.
    const auto rest_planes = rest_;
    const auto marks = marks_;
    const std::uint8_t* const falling = falling_;
    std::uint8_t* const next_falling = next_falling_;
    const FlatShape shape = shape_;
    for (Index i = 0, end = strip_; i < end; i += kByteLanes) {
      std::array<Bytes, kDegree> grains{};
#pragma GCC unroll 8
      for (int side = 0; side < kDegree; ++side) {
        const NeighbourOffset even = kLattice.offsets[0][side];
        const NeighbourOffset odd = kLattice.offsets[1][side];
        grains[side] = load_bytes(falling + i + shape.distance_to(even));
        if (even != odd) {
          grains[side] = choose_bits(load_bytes(marks[kOddPlane] + i),
                                     load_bytes(falling + i + shape.distance_to(odd)), grains[side]);
        }
      }
      std::array<Bytes, kRestBits> rest{};
      for (int bit = 0; bit < kRestBits; ++bit) rest[bit] = load_bytes(rest_planes[bit] + i);
      Bytes topples = add_grains(rest.data(), grains);
      if constexpr (!kIsPowerOfTwo) {
        // The three highest bits hold 0 to 5, which is divided by 3.
        const Bytes low = rest[kRestBits - 2];
        const Bytes middle = rest[kRestBits - 1];
        rest[kRestBits - 1] = choose_bits(low, topples, middle);
        topples = hn::OrAnd(topples, middle, low);
        rest[kRestBits - 2] = hn::Xor(topples, low);
      }
      for (int bit = 0; bit < kRestBits; ++bit) store_bytes(rest[bit], rest_planes[bit] + i);
      store_bytes(hn::And(topples, load_bytes(marks[kLivePlane] + i)), next_falling + i);
    }
  }

  std::byte& turn_;
  const FlatShape shape_;
  const Index strip_;
  const Index reach_;
  const std::array<std::uint8_t*, 3> rest_;
  const std::array<std::uint8_t*, 3> marks_;
  std::uint8_t* falling_;
  std::uint8_t* next_falling_;
  Index seen_watched_ = 0;
  Index seen_live_ = 0;
};

}  // namespace

bool slice_run(const FlatPlanes& planes, Index first, std::span<const std::uint8_t> heights,
               const std::uint8_t* marks) {
  const int degree = description_of(planes.shape.graph.lattice).degree;
  const auto rest_planes = three_planes(planes, FlatPlanes::kRest);
  const auto mark_planes = three_planes(planes, FlatPlanes::kMarks);
  std::uint8_t* const falling = falling_of(planes);
  Bytes tallest = all_bytes(0);
  for_each_vector(
      planes, first, std::ssize(heights), [&](Index done, Index place, Index count, int bit) HWY_ATTR {
        const Bytes own = hn::IfThenElseZero(hn::FirstN(ByteTag(), count), all_bytes(bit));
        const auto note = [&](std::uint8_t* plane, auto is_set) HWY_ATTR {
          store_bytes(hn::Or(hn::AndNot(own, load_bytes(plane + place)), hn::IfThenElseZero(is_set, own)),
                      plane + place);
        };
        const Bytes height = load_first(heights.data() + done, count);
        const Bytes rest = hn::Min(height, hn::Sub(height, all_bytes(degree)));
        tallest = hn::Max(tallest, height);
        note(falling, hn::Ne(rest, height));
        for (int i = 0; i < 3; ++i) note(rest_planes[i], hn::TestBit(rest, all_bytes(1 << i)));
        if (marks == nullptr) return;
        const Bytes mark = load_first(marks + done, count);
        for (int i = 0; i < 3; ++i) note(mark_planes[i], hn::TestBit(mark, all_bytes(1 << i)));
      });
  const Bytes limit = all_bytes(static_cast<int>(tallest_in_bits(degree)));
  return hn::AllTrue(ByteTag(), hn::Eq(hn::Max(tallest, limit), limit));
}

void unslice_run(const FlatPlanes& planes, Index first, std::span<std::uint8_t> heights) {
  const int degree = description_of(planes.shape.graph.lattice).degree;
  const auto rest_planes = three_planes(planes, FlatPlanes::kRest);
  const std::uint8_t* const live = plane_of(planes, FlatPlanes::kMarks + kLivePlane);
  const std::uint8_t* const falling = falling_of(planes);
  for_each_vector(
      planes, first, std::ssize(heights), [&](Index done, Index place, Index count, int bit) HWY_ATTR {
        const auto if_set = [&](const std::uint8_t* plane, Bytes value) HWY_ATTR {
          return hn::IfThenElseZero(hn::TestBit(load_bytes(plane + place), all_bytes(bit)), value);
        };
        Bytes height = if_set(falling, all_bytes(degree));
        for (int i = 0; i < 3; ++i) height = hn::Add(height, if_set(rest_planes[i], all_bytes(1 << i)));
        store_first(if_set(live, height), heights.data() + done, count);
      });
}

SweepResult sweep_flat_bits(const FlatPlanes& planes, Index sweeps, bool lazy) {
  return visit_lattice(planes.shape.graph.lattice,
                       [&](auto kind) { return BitSweeps<decltype(kind)::value>(planes).run(sweeps, lazy); });
}

}  // namespace scree::sandpile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scree::sandpile {

HWY_EXPORT(slice_run);
HWY_EXPORT(unslice_run);
HWY_EXPORT(sweep_flat_bits);

bool slice_run(const FlatPlanes& planes, Index first, std::span<const std::uint8_t> heights,
               const std::uint8_t* marks) noexcept {
  return HWY_DYNAMIC_DISPATCH(slice_run)(planes, first, heights, marks);
}

void unslice_run(const FlatPlanes& planes, Index first, std::span<std::uint8_t> heights) noexcept {
  HWY_DYNAMIC_DISPATCH(unslice_run)(planes, first, heights);
}

SweepResult sweep_flat_bits(const FlatPlanes& planes, Index sweeps, bool lazy) noexcept {
  return HWY_DYNAMIC_DISPATCH(sweep_flat_bits)(planes, sweeps, lazy);
}

}  // namespace scree::sandpile
#endif
