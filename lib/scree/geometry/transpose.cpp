#include "scree/geometry/transpose.hpp"

#include <array>
#include <utility>

namespace scree {
namespace {

template <class Cell>
constexpr Index kCellsInVector = 16 / sizeof(Cell);

// Takes lanes from `a` and from `b` by turns, from lane `kFirst` on.
template <std::size_t kFirst, class Vector, std::size_t... kLanes>
Vector interleaved(Vector a, Vector b, std::index_sequence<kLanes...> /*lanes*/) {
  return __builtin_shufflevector(a, b, (kFirst + kLanes / 2 + kLanes % 2 * sizeof...(kLanes))...);
}

// A square of cells whose rows are one vector each. Interleaving its halves rotates the bits of a cell's
// index by one, and half a turn swaps the row's with the column's.
template <class Cell>
void transpose_square(const Cell* from, Index from_pitch, Cell* to, Index to_pitch) {
  constexpr Index kSide = kCellsInVector<Cell>;
  constexpr std::make_index_sequence<kSide> kLanes;
  struct Row {
    [[gnu::vector_size(16)]] Cell cells;
  };
  std::array<Row, kSide> rows;
  for (Index i = 0; i < kSide; ++i) std::memcpy(&rows[i], from + i * from_pitch, sizeof rows[i]);
#pragma GCC unroll 4
  for (Index done = 1; done < kSide; done *= 2) {
    const auto old = rows;
#pragma GCC unroll 8
    for (Index i = 0; i < kSide / 2; ++i) {
      rows[2 * i].cells = interleaved<0>(old[i].cells, old[i + kSide / 2].cells, kLanes);
      rows[2 * i + 1].cells = interleaved<kSide / 2>(old[i].cells, old[i + kSide / 2].cells, kLanes);
    }
  }
  for (Index i = 0; i < kSide; ++i) std::memcpy(to + i * to_pitch, &rows[i], sizeof rows[i]);
}

template <class Cell>
void transpose_block(const View<Cell> from, const View<Cell> to) {
  constexpr Index kSide = kCellsInVector<Cell>;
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
