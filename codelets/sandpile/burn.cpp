#include "codelets/sandpile/burn.hpp"

#include <algorithm>

namespace scree::sandpile {
namespace {

constexpr std::int8_t kAlight = 4;

bool any_alight(const std::int8_t* cells, Index count) {
  std::uint8_t found = 0;
  for (Index i = 0; i < count; ++i) found |= cells[i] >= kAlight ? 1 : 0;
  return found != 0;
}

}  // namespace

Rect find_alight(View<const std::int8_t> cells) noexcept {
  Rect rows = cells.bounds();
  while (!rows.empty() && !any_alight(cells.row(rows.top), cells.width())) ++rows.top;
  while (!rows.empty() && !any_alight(cells.row(rows.bottom - 1), cells.width())) --rows.bottom;
  return rows;
}

void burn_tile(View<std::int8_t> cells, Index axis_row, Index axis_column, std::byte* workspace) noexcept {
  const Rect alight = find_alight(cells);
  if (alight.empty()) return;

  // Work on a copy with a ring of burnt cells round it, so that the loop below needs no bounds checks.
  const Extent framed{cells.width() + 2, cells.height() + 2};
  auto* fuel = reinterpret_cast<std::int8_t*>(workspace);
  const View<std::int8_t> inside = View(fuel, framed).window(Rect::of(framed).grown(-1));
  std::fill_n(fuel, framed.cells(), kBurnt);
  copy_cells(cells, inside);

  auto* front = reinterpret_cast<std::uint32_t*>(workspace + round_up(framed.cells(), 8));
  std::uint32_t* back = front;
  constexpr Index kBlock = 32;
  for (Index block = inside.row(alight.top) - fuel, end = inside.row(alight.bottom) - fuel; block < end;
       block += kBlock) {
    const Index count = std::min(kBlock, end - block);
    if (count == kBlock && !any_alight(fuel + block, kBlock)) continue;
    for (Index at = block; at < block + count; ++at) {
      if (fuel[at] >= kAlight) *back++ = at;
    }
  }

  // A queue, not a stack, so that the processor can work on several cells at once.
  const auto warm = [&](Index next) {
    *back = next;
    back += ++fuel[next] == kAlight ? 1 : 0;
  };
  const bool has_axis = cells.bounds().contains(axis_row, 0) || cells.bounds().contains(0, axis_column);
  for (; front != back; ++front) {
    const Index at = *front;
    fuel[at] = kBurnt;
    for (const Index next : {at - framed.width, at - 1, at + 1, at + framed.width}) warm(next);
    if (!has_axis) continue;
    const auto pitch = static_cast<std::uint32_t>(framed.width);
    if (*front / pitch == axis_row) warm(at + framed.width);
    if (*front % pitch == axis_column) warm(at + 1);
  }
  copy_cells(inside, cells);
}

}  // namespace scree::sandpile
