#include "scree/stencil/pass.hpp"

namespace scree::stencil::detail {
namespace {

constexpr Index kLineBytes = 64;

struct Ring {
  Ring(const Form& form, Index width, Index steps)
      : rows(kBandRows + steps * (2 * form.radius + kRowsAtOnce)),
        margin_bytes(round_up(form.radius * form.cell_bytes, kLineBytes)),
        // An odd number of lines, so that the rows fall in different sets of the cache.
        row_bytes((divide_up(2 * margin_bytes + width * form.cell_bytes, kLineBytes) | 1) * kLineBytes) {}

  Index rows;
  Index margin_bytes;
  Index row_bytes;
};

// Level 0 is the tile as it comes, and level n is the tile after n steps.
class Pass {
 public:
  Pass(const Form& form, const engine::TileStep& step, std::byte* workspace)
      : form_(form),
        radius_(form.radius),
        steps_(step.steps),
        padded_(Rect::of(step.padded.extent())),
        owned_(step.owned),
        ring_(form, padded_.width(), steps_),
        has_padding_(form.value_bits != std::vector(form.cell_bytes, std::byte{0xff})),
        places_(ring_.rows + kBandRows + 2 * radius_ + kRowsAtOnce) {
    for (Index place = 0; place < std::ssize(places_); ++place) {
      std::byte* row = workspace + place % ring_.rows * ring_.row_bytes + ring_.margin_bytes;
      places_[place] = row;
      if (place >= ring_.rows) continue;
      fill_with_outside(row, -radius_, 0);
      fill_with_outside(row, padded_.right, padded_.right + radius_);
    }
  }

  Index run(std::span<const engine::Patch> pieces, RawView body) {
    for (Index front = needed(0).top; front - steps_ * radius_ < owned_.bottom; front += kBandRows) {
      take_in(band(front, 0), pieces);
      for (Index level = 1; level <= steps_; ++level) advance(band(front, level), level);
      const Rect done = band(front, steps_);
      for (Index row = done.top; row < done.bottom; ++row)
        std::memcpy(body.row(row - owned_.top), cell(*rows_from(row, steps_), owned_.left), body.row_bytes());
    }
    return last_change_;
  }

 private:
  // What the later steps read of a level, with the rows of the outside.
  Rect needed(Index level) const {
    return owned_.grown((steps_ - level) * radius_).clipped(padded_.grown({0, radius_, 0, radius_}));
  }

  Rect band(Index front, Index level) const {
    const Index top = front - level * radius_;
    return needed(level).clipped({0, top, padded_.right, top + kBandRows});
  }

  std::byte* const* rows_from(Index row, Index level) const {
    return &places_[(row + radius_ + (steps_ - level) * (radius_ + kRowsAtOnce)) % ring_.rows];
  }

  std::byte* cell(std::byte* row, Index column) const { return row + column * form_.cell_bytes; }

  void fill_with_outside(std::byte* row, Index left, Index right) const {
    if (left == right) return;
    std::byte* first = cell(row, left);
    const Index bytes = (right - left) * form_.cell_bytes;
    std::memcpy(first, form_.outside.data(), form_.cell_bytes);
    for (Index done = form_.cell_bytes; done < bytes; done *= 2)
      std::memcpy(first + done, first, std::min(done, bytes - done));
  }

  void fill_outside_rows(Rect cells, Index top, Index bottom, Index level) const {
    for (Index row = std::max(top, cells.top); row < std::min(bottom, cells.bottom); ++row)
      fill_with_outside(*rows_from(row, level), cells.left, cells.right);
  }

  void take_in(Rect cells, std::span<const engine::Patch> pieces) const {
    fill_outside_rows(cells, -radius_, 0, 0);
    fill_outside_rows(cells, padded_.bottom, INT64_MAX, 0);
    for (const auto& [where, source] : pieces) {
      const Rect common = where.clipped(cells);
      if (common.empty()) continue;
      const RawView part = source.window(common.relative_to(where));
      std::byte* const* rows = rows_from(common.top, 0);
      for (Index row = 0; row < part.height(); ++row)
        std::memcpy(cell(rows[row], common.left), part.row(row), part.row_bytes());
    }
  }

  void advance(Rect cells, Index level) {
    if (cells.empty()) return;
    fill_outside_rows(cells, -radius_, 0, level);
    if (const Rect inside = cells.clipped(padded_); !inside.empty()) compute(inside, level);
    fill_outside_rows(cells, padded_.bottom, INT64_MAX, level);
  }

  // Rows are compared only until this step or a later one is known to change something, which in a busy tile
  // is at once.
  void compute(Rect cells, Index level) {
    std::byte* const* rows = rows_from(cells.top, level);
    Index row = cells.top;
    for (; row < cells.bottom && level > last_change_; ++row, ++rows) {
      form_.step_rows(form_.rule.data(), rows, 1, cells.left, cells.right);
      if (owned_.contains(row, owned_.left) && differ(rows[0], rows[radius_ + kRowsAtOnce]))
        last_change_ = level;
    }
    form_.step_rows(form_.rule.data(), rows, cells.bottom - row, cells.left, cells.right);
  }

  bool differ(std::byte* one_row, std::byte* other_row) const {
    const std::byte* one = cell(one_row, owned_.left);
    const std::byte* other = cell(other_row, owned_.left);
    if (std::memcmp(one, other, owned_.width() * form_.cell_bytes) == 0) return false;
    if (!has_padding_) return true;
    for (Index column = 0; column < owned_.width(); ++column) {
      for (const std::byte bits : form_.value_bits) {
        if (((*one++ ^ *other++) & bits) != std::byte{}) return true;
      }
    }
    return false;
  }

  const Form& form_;
  const Index radius_;
  const Index steps_;
  const Rect padded_;
  const Rect owned_;
  const Ring ring_;
  const bool has_padding_;
  std::vector<std::byte*> places_;  // the ring's rows, and on past its end, so that a band needs no wrapping
  Index last_change_ = 0;
};

}  // namespace

Index pass_workspace_bytes(const Form& form, Index padded_width, Index steps) {
  const Ring ring(form, padded_width, steps);
  return ring.rows * ring.row_bytes;
}

Index pass_through(const Form& form, const engine::TileStep& step, std::span<const engine::Patch> pieces,
                   RawView body, std::byte* workspace) {
  return Pass(form, step, workspace).run(pieces, body);
}

}  // namespace scree::stencil::detail
