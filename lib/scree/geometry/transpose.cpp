#include "scree/geometry/transpose.hpp"

#include <array>

namespace scree {
namespace {

template <class Cell>
constexpr Index kCellsInWord = 8 / sizeof(Cell);

// A square of cells whose rows are one word each. Its quarters are swapped, then theirs, and so on.
template <class Cell>
void transpose_square(const Cell* from, Index from_pitch, Cell* to, Index to_pitch) {
  constexpr Index kSide = kCellsInWord<Cell>;
  std::array<std::uint64_t, kSide> rows;
  for (Index i = 0; i < kSide; ++i) std::memcpy(&rows[i], from + i * from_pitch, sizeof rows[i]);
#pragma GCC unroll 4
  for (Index half = kSide / 2; half > 0; half /= 2) {
    const Index bits = 8 * half * Index{sizeof(Cell)};
    const std::uint64_t low_halves = UINT64_MAX / ((std::uint64_t{1} << bits) + 1);
#pragma GCC unroll 8
    for (Index i = 0; i < kSide; ++i) {
      if ((i & half) != 0) continue;
      const std::uint64_t differing = ((rows[i] >> bits) ^ rows[i + half]) & low_halves;
      rows[i] ^= differing << bits;
      rows[i + half] ^= differing;
    }
  }
  for (Index i = 0; i < kSide; ++i) std::memcpy(to + i * to_pitch, &rows[i], sizeof rows[i]);
}

template <class Cell>
void transpose_block(const View<Cell> from, const View<Cell> to) {
  constexpr Index kSide = kCellsInWord<Cell>;
  const Extent squares{from.width() / kSide * kSide, from.height() / kSide * kSide};
  for (Index row = 0; row < squares.height; row += kSide) {
    for (Index column = 0; column < squares.width; column += kSide)
      transpose_square(from.row(row) + column, from.pitch(), to.row(column) + row, to.pitch());
  }
  for (Index row = 0; row < from.height(); ++row) {
    for (Index column = row < squares.height ? squares.width : 0; column < from.width(); ++column)
      to.row(column)[row] = from.row(row)[column];
  }
}

}  // namespace

void copy_transposed(RawView from, RawView to) {
  assert(transposed(from.extent()) == to.extent());
  constexpr Index kBlock = 64;  // so that both sides use their cache lines whole
  visit_unsigned(from, [&]<class Cell>(View<Cell> source) {
    for (Index top = 0; top < source.height(); top += kBlock) {
      for (Index left = 0; left < source.width(); left += kBlock) {
        const Rect block = Rect{left, top, left + kBlock, top + kBlock}.clipped(source.bounds());
        transpose_block(source.window(block), to.as<Cell>().window(transposed(block)));
      }
    }
  });
}

}  // namespace scree
