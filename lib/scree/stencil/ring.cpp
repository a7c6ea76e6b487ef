#include "scree/stencil/ring.hpp"

namespace scree::stencil::detail {

Ring::Ring(const Form& form, Triple padded, Index steps, std::byte* memory)
    : form_(form), size_(padded), steps_(steps), memory_(memory) {
  if (memory == nullptr) return;
  const auto list = [this](const LineLayout& layout, std::byte* start, Index lines) {
    Index line = 0;
    std::vector<std::byte*> places(lines + wavefront_.row + 2 * reach_ + kRowsAtOnce);
    for (std::byte*& place : places) {
      place = layout.line(start, line);
      if (++line == lines) line = 0;
    }
    return places;
  };
  places_ = list(layout_, memory, lines_);
  if (form.has_read_only()) {
    read_only_places_ = list(read_only_, memory + (lines_ + kSpareLines) * layout_.bytes(), read_only_lines_);
  }
}

template <class LineOf>
Lines Ring::tabulate(std::vector<std::byte*>& table, Row row, Index pitch, const LineOf& line_of) const {
  table.clear();
  for (Index deeper = -radii_[kLayers]; deeper <= radii_[kLayers]; ++deeper) {
    for (Index down = -radii_[kRows]; down <= radii_[kRows]; ++down)
      table.push_back(line_of(Row{row.row + down, row.layer + deeper}));
  }
  return {&table[table.size() / 2], 2 * radii_[kRows] + 1, pitch};
}

void Ring::point_at(Row row, Index level, RowWork& work) {
  work.next = lines_from(row, level);
  std::byte* const* old = work.next + reach_ + kRowsAtOnce;
  std::byte* const* read_only = form_.has_read_only() ? read_only_lines_from(row) : nullptr;
  work.old = {old, layer_lines_, layout_.pitch()};
  work.read_only = {read_only, layer_lines_, read_only_.pitch()};
  if (is_inner(kRows, row.row) && is_inner(kLayers, row.layer)) return;

  const Box all = Box::of(size_);
  work.old = tabulate(near_, row, layout_.pitch(), [&](Row read) {
    read = {form_.reflect(kRows, read.row, size_[kRows]), form_.reflect(kLayers, read.layer, size_[kLayers])};
    if (!all.contains(kRows, read.row)) return outside_line(kRows, read.row >= 0);
    if (!all.contains(kLayers, read.layer)) return outside_line(kLayers, read.layer >= 0);
    return old[number_of(read) - number_of(row)];
  });
  if (read_only == nullptr) return;
  work.read_only = tabulate(read_only_near_, row, read_only_.pitch(), [&](Row read) {
    read = {reflect_read_only(read.row, size_[kRows]), reflect_read_only(read.layer, size_[kLayers])};
    return read_only[number_of(read) - number_of(row)];
  });
}

void Ring::fill_outside(const Box& read) {
  const auto is_read = [&](Axis axis, bool after) {
    return after ? read.high[axis] > size_[axis] : read.low[axis] < 0;
  };
  for (const Axis axis : {kRows, kLayers}) {
    for (const bool after : {false, true}) {
      if (!is_read(axis, after) && !is_read(axis, !after)) continue;
      layout_.fill(form_.outside_of(axis, after), outside_line(axis, after), size_[kColumns]);
      fill_margins(outside_line(axis, after));
    }
  }
  if (!is_read(kColumns, false) && !is_read(kColumns, true)) return;
  for (Index line = 0; line < lines_; ++line) fill_margins(places_[line]);
}

void Ring::fill_margins(std::byte* line) const {
  const Index width = size_[kColumns];
  for (Index depth = 0; depth < form_.radius; ++depth) {
    for (const Index column : {-1 - depth, width + depth}) {
      const Index source = form_.reflect(kColumns, column, width);
      source >= 0 && source < width ? layout_.copy_column(line, source, column)
                                    : layout_.put(form_.outside_of(kColumns, source >= 0), line, column, 1);
    }
  }
}

void Ring::take_in(const Piece& piece, Row row, Index left, Index right) const {
  left = std::max(left, piece.where.low[kColumns]);
  right = std::min(right, piece.where.high[kColumns]);
  if (left < right)
    layout_.put(piece.at({left, row.row, row.layer}), *lines_from(row, 0), left, right - left);
}

void Ring::take_in_read_only(std::span<const Piece> pieces, Row row) const {
  const Index width = size_[kColumns];
  std::byte* line = *read_only_lines_from(row);
  for (const Piece& piece : pieces) {
    const Index left = std::max<Index>(0, piece.where.low[kColumns]);
    const Index right = std::min(width, piece.where.high[kColumns]);
    if (left < right) read_only_.put(piece.at({left, row.row, row.layer}), line, left, right - left);
  }
  for (Index depth = 0; depth < form_.radius; ++depth) {
    for (const Index column : {-1 - depth, width + depth})
      read_only_.copy_column(line, reflect_read_only(column, width), column);
  }
}

}  // namespace scree::stencil::detail
