// Cells are compared by their bits, so that a NaN can rest and -0.0 is not 0.0. Padding must stay out of
// that: a copy may leave anything there.
#pragma once

#include <bit>
#include <cstring>
#include <type_traits>
#include <utility>
#include <vector>

namespace scree::stencil::detail {

template <class Cell>
struct BytesOf {
  alignas(Cell) unsigned char bytes[sizeof(Cell)];
};

// A byte of padding is not a constant, even in a cell that was made of constants.
template <class Cell, std::size_t kByte>
concept HoldsValueAt = requires {
  typename std::integral_constant<
      int, std::bit_cast<BytesOf<Cell>>(std::bit_cast<Cell>(BytesOf<Cell>{})).bytes[kByte] + 0>;
};

template <class Cell, std::size_t... kBytes>
std::vector<std::byte> constant_bytes(std::index_sequence<kBytes...> /*bytes*/) {
  return {std::byte{HoldsValueAt<Cell, kBytes> ? 0xff : 0}...};
}

template <class Cell>
std::vector<std::byte> value_bits() {
  std::vector<std::byte> bits(sizeof(Cell), std::byte{0xff});
  if constexpr (!std::has_unique_object_representations_v<Cell>) {
#if __has_builtin(__builtin_clear_padding) && !defined(__CUDACC__)
    BytesOf<Cell> cell;
    std::memset(cell.bytes, 0xff, sizeof(Cell));
    __builtin_clear_padding(reinterpret_cast<Cell*>(cell.bytes));
    std::memcpy(bits.data(), cell.bytes, sizeof(Cell));
#else
    // A cell with a union, a pointer or a bit-field is never a constant, and then every byte counts.
    if constexpr (HoldsValueAt<Cell, 0>)
      bits = constant_bytes<Cell>(std::make_index_sequence<sizeof(Cell)>());
#endif
  }
  return bits;
}

}  // namespace scree::stencil::detail
