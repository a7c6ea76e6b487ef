// Finds the numbers that a cell is made of, so that each can lie in a plane of its own.
//
// C++20 can't list a struct's members. But an aggregate can be initialised from a flat list of values that
// convert to any number, and those note what they were converted to.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>

#include "scree/geometry/rect.hpp"
#include "scree/stencil/attributes.hpp"
#include "scree/stencil/padding.hpp"

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

namespace scree::stencil::detail {

inline constexpr std::size_t kMostMembers = 32;

// parameters.h has the same in C.
struct Member {
  enum Kind : std::int32_t { integer, real, flag };
  Kind kind = integer;
  std::int32_t bytes = 0;
  std::int32_t offset = 0;

  constexpr bool operator==(const Member&) const = default;
};

template <class Value>
concept PlainNumber = sizeof(Value) <= 8 && (std::is_arithmetic_v<Value> || std::is_enum_v<Value>);

template <PlainNumber Number>
constexpr Member member_of(std::int32_t after = 0) {
  const Member::Kind kind = std::is_floating_point_v<Number> ? Member::real
                            : std::is_same_v<Number, bool>   ? Member::flag
                                                             : Member::integer;
  return {kind, sizeof(Number), static_cast<std::int32_t>(round_up(after, alignof(Number)))};
}

// What a member is kept as.
template <Member::Kind kKind, std::int32_t kBytes>
using Stored = std::conditional_t<
    kKind == Member::real, std::conditional_t<kBytes == 4, float, double>,
    std::conditional_t<kBytes <= 2, std::conditional_t<kBytes == 1, std::uint8_t, std::uint16_t>,
                       std::conditional_t<kBytes == 4, std::uint32_t, std::uint64_t>>>;

// It notes a member where natural alignment would put it, and gives each of its bytes the value `mark`.
struct MemberNote {
  template <PlainNumber Number>
  constexpr operator Number() const {  // NOLINT(google-explicit-constructor): that is its purpose
    *note = member_of<Number>(mark == 1 ? 0 : note[-1].offset + note[-1].bytes);
    std::array<unsigned char, sizeof(Number)> bytes{};
    for (unsigned char& byte : bytes) byte = note->kind == Member::flag ? 1 : mark;
    return std::bit_cast<Number>(bytes);
  }

  // A class with a constructor may hold more than the number that it is made from.
  template <class Other>
  requires(std::is_class_v<Other> && !std::is_aggregate_v<Other>) operator Other() const = delete;

  Member* note;
  unsigned char mark;
};

struct AnyValue {
  template <class Value>
  operator Value() const;  // NOLINT(google-explicit-constructor): see MemberNote
};

// 0 unless all of the cell is numbers.
template <class Cell, std::size_t... kPlaces>
constexpr std::size_t count_members(std::index_sequence<kPlaces...> /*so_far*/) {
  if constexpr (sizeof...(kPlaces) < kMostMembers && requires {
                  Cell{MemberNote{nullptr, kPlaces}..., MemberNote{}};
                }) {
    return count_members<Cell>(std::make_index_sequence<sizeof...(kPlaces) + 1>());
  } else {
    constexpr bool kHasMore = requires { Cell{MemberNote{nullptr, kPlaces}..., AnyValue{}}; }
    || requires { Cell{MemberNote{nullptr, kPlaces}..., {}}; };
    return kHasMore ? 0 : sizeof...(kPlaces);
  }
}

// The flag says whether the marks lie at the guessed offsets.
template <class Cell, std::size_t... kPlaces>
constexpr std::pair<std::array<Member, sizeof...(kPlaces)>, bool> guess_members(
    std::index_sequence<kPlaces...> /*places*/) {
  std::array<Member, sizeof...(kPlaces)> members{};
  const auto marked = std::bit_cast<BytesOf<Cell>>(Cell{MemberNote{&members[kPlaces], kPlaces + 1}...});
  for (std::size_t i = 0; i < members.size(); ++i) {
    const auto [kind, bytes, offset] = members[i];
    for (Index byte = offset; byte < offset + bytes; ++byte) {
      if (byte >= Index{sizeof(Cell)} || marked.bytes[byte] != (kind == Member::flag ? 1 : i + 1)) return {};
    }
  }
  return {members, round_up(members.back().offset + members.back().bytes, alignof(Cell)) == sizeof(Cell)};
}

template <class Cell>
constexpr auto guess_members() {
  return guess_members<Cell>(std::make_index_sequence<count_members<Cell>(std::index_sequence<>())>());
}

// A struct of up to kMostMembers numbers, which may be in arrays or in other such structs. A mark that falls
// on padding is not a constant.
template <class Cell>
concept StructOfNumbers =
    std::is_aggregate_v<Cell> && !std::is_union_v<Cell> && alignof(Cell) <= alignof(std::max_align_t) &&
    sizeof(Cell) <= 8 * kMostMembers && HoldsValueAt<Cell, 0> &&
    count_members<Cell>(std::index_sequence<>()) > 0 && requires {
  typename std::enable_if_t<guess_members<Cell>().second>;
};

// None for any other cell than a number or a struct of them.
template <class Cell>
constexpr auto members_of() {
  if constexpr (PlainNumber<Cell>) {
    return std::array{member_of<Cell>()};
  } else if constexpr (StructOfNumbers<Cell>) {
    return guess_members<Cell>().first;
  } else {
    return std::array<Member, 0>();
  }
}

// A row of cells as one plane for each member, one after another. A plane is `pitch` cells long.
template <StructOfNumbers Cell>
class Planes {
 public:
  static constexpr auto kMembers = members_of<Cell>();

  SCREE_INLINE static Cell load(const std::byte* line, Index pitch, Index column) {
    return load(line, pitch, column, std::make_index_sequence<kMembers.size()>());
  }
  SCREE_INLINE static void store(const Cell& cell, std::byte* line, Index pitch, Index column) {
    store(cell, line, pitch, column, std::make_index_sequence<kMembers.size()>());
  }

 private:
  template <std::size_t kPlace>
  struct Plane {
    using Value = Stored<kMembers[kPlace].kind, kMembers[kPlace].bytes>;
    static constexpr Index kOffset = kMembers[kPlace].offset;
    static constexpr Index kBytesBefore = [] {
      Index bytes = 0;
      for (std::size_t i = 0; i != kPlace; ++i) bytes += kMembers[i].bytes;
      return bytes;
    }();

    template <PlainNumber Number>
    SCREE_INLINE operator Number() const {  // NOLINT(google-explicit-constructor): see MemberNote
      return static_cast<Number>(value);
    }
    Value value;
  };

  template <std::size_t... kPlaces>
  SCREE_INLINE static Cell load(const std::byte* line, Index pitch, Index column,
                                std::index_sequence<kPlaces...> /*places*/) {
    return Cell{Plane<kPlaces>{reinterpret_cast<const typename Plane<kPlaces>::Value*>(
        line + Plane<kPlaces>::kBytesBefore * pitch)[column]}...};
  }

  template <std::size_t... kPlaces>
  SCREE_INLINE static void store(const Cell& cell, std::byte* line, Index pitch, Index column,
                                 std::index_sequence<kPlaces...> /*places*/) {
    (store_member<Plane<kPlaces>>(cell, line, pitch, column), ...);
  }

  template <class Own>
  SCREE_INLINE static void store_member(const Cell& cell, std::byte* line, Index pitch, Index column) {
    typename Own::Value value;
    std::memcpy(&value, reinterpret_cast<const std::byte*>(&cell) + Own::kOffset, sizeof(value));
    reinterpret_cast<typename Own::Value*>(line + Own::kBytesBefore * pitch)[column] = value;
  }
};

}  // namespace scree::stencil::detail

#pragma GCC diagnostic pop
