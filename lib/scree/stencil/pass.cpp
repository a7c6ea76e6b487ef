#include "scree/stencil/pass.hpp"

#include <array>

namespace scree::stencil::detail {
namespace {

constexpr Index kLineBytes = 64;

struct Ring {
  Ring(const Form& form, Index width, Index steps)
      : rows(kWavefrontRows + steps * (2 * form.radius + kRowsAtOnce)),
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
        has_padding_(form.has_padding()),
        places_(ring_.rows + kWavefrontRows + 2 * radius_ + kRowsAtOnce) {
    const auto row_at = [&](Index place) { return workspace + place * ring_.row_bytes + ring_.margin_bytes; };
    for (Index place = 0; place < std::ssize(places_); ++place) places_[place] = row_at(place % ring_.rows);
    for (const bool after : {false, true}) {
      outside_rows_[after ? 1 : 0] = row_at(ring_.rows + (after ? 1 : 0));
      fill(outside_rows_[after ? 1 : 0], form.outside_rows(after));
    }
    // Fixed margins stay as they are from here on.
    for (Index place = 0; place < ring_.rows + 2; ++place) fill_margins(row_at(place));
  }

  Index run(std::span<const engine::Patch> pieces, RawView body) {
    for (Index front = needed(0).top; front - steps_ * radius_ < owned_.bottom; front += kWavefrontRows) {
      take_in(block(front, 0), pieces);
      for (Index level = 1; level <= steps_; ++level) {
        mirror_margins(block(front, level - 1), level - 1);
        compute(block(front, level), level);
      }
      const Rect done = block(front, steps_);
      for (Index row = done.top; row < done.bottom; ++row)
        std::memcpy(body.row(row - owned_.top), cell(*rows_from(row, steps_), owned_.left), body.row_bytes());
    }
    return last_change_;
  }

 private:
  // What the later steps read of a level.
  Rect needed(Index level) const { return owned_.grown((steps_ - level) * radius_).clipped(padded_); }

  Rect block(Index front, Index level) const {
    const Index top = front - level * radius_;
    return needed(level).clipped({0, top, padded_.right, top + kWavefrontRows});
  }

  // The row's place, and then as `StepRows` wants them, the places of its neighbours on the level before.
  std::byte* const* rows_from(Index row, Index level) const {
    return &places_[(row + radius_ + (steps_ - level) * (radius_ + kRowsAtOnce)) % ring_.rows];
  }

  std::byte* cell(std::byte* row, Index column) const { return row + column * form_.cell_bytes; }

  void fill(std::byte* row, const std::byte* value) const {
    const Index bytes = padded_.width() * form_.cell_bytes;
    std::memcpy(row, value, form_.cell_bytes);
    for (Index done = form_.cell_bytes; done < bytes; done *= 2)
      std::memcpy(row + done, row, std::min(done, bytes - done));
  }

  void fill_margins(std::byte* row) const {
    const Index width = padded_.width();
    for (Index depth = 0; depth < radius_; ++depth) {
      for (const Index column : {-1 - depth, width + depth}) {
        const Index source = through_mirrors(column, width, form_.boundaries.left, form_.boundaries.right);
        std::memcpy(cell(row, column),
                    padded_.contains(0, source) ? cell(row, source) : form_.outside_columns(source >= 0),
                    form_.cell_bytes);
      }
    }
  }

  // A rule need not be symmetric, so a mirror's image is made anew for each step.
  void mirror_margins(Rect cells, Index level) const {
    const Rect read = needed(level + 1).grown(radius_);
    if (!(is_mirror(form_.boundaries.left) && read.left < 0) &&
        !(is_mirror(form_.boundaries.right) && read.right > padded_.right))
      return;
    for (Index row = cells.top; row < cells.bottom; ++row) fill_margins(*rows_from(row, level));
  }

  void take_in(Rect cells, std::span<const engine::Patch> pieces) const {
    for (const auto& [where, source] : pieces) {
      const Rect common = where.clipped(cells);
      if (common.empty()) continue;
      const RawView part = source.window(common.relative_to(where));
      std::byte* const* rows = rows_from(common.top, 0);
      for (Index row = 0; row < part.height(); ++row)
        std::memcpy(cell(rows[row], common.left), part.row(row), part.row_bytes());
    }
  }

  // Rows are compared only until this step or a later one is known to change something, which in a busy tile
  // is at once.
  void compute(Rect cells, Index level) {
    const Index inner_end = std::min(cells.bottom, padded_.bottom - radius_);
    for (Index row = cells.top; row < cells.bottom;) {
      std::byte* const* rows = rows_from(row, level);
      const bool compares = level > last_change_;
      const bool is_inner = row >= radius_ && row < inner_end;
      const Index count = is_inner && !compares ? inner_end - row : 1;
      form_.step_rows(form_.rule.data(), is_inner ? rows : with_boundary_rows(rows, row), count, cells.left,
                      cells.right);
      if (compares && owned_.contains(row, owned_.left) && differ(rows[0], rows[radius_ + kRowsAtOnce]))
        last_change_ = level;
      row += count;
    }
  }

  // For a row whose neighbourhood reaches past the top or the bottom.
  std::byte* const* with_boundary_rows(std::byte* const* rows, Index row) {
    near_.assign(rows, rows + kRowsAtOnce);
    for (Index read = row - radius_; read <= row + radius_; ++read) {
      const Index source =
          through_mirrors(read, padded_.bottom, form_.boundaries.top, form_.boundaries.bottom);
      near_.push_back(padded_.contains(source, 0) ? rows[kRowsAtOnce + radius_ + source - row]
                                                  : outside_rows_[source < 0 ? 0 : 1]);
    }
    return near_.data();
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
  std::vector<std::byte*> places_;  // the ring's rows, and on past its end, so that a block needs no wrapping
  std::array<std::byte*, 2> outside_rows_{};  // above and below
  std::vector<std::byte*> near_;
  Index last_change_ = 0;
};

}  // namespace

Index pass_workspace_bytes(const Form& form, Index padded_width, Index steps) {
  const Ring ring(form, padded_width, steps);
  return (ring.rows + 2) * ring.row_bytes;
}

Index pass_through(const Form& form, const engine::TileStep& step, std::span<const engine::Patch> pieces,
                   RawView body, std::byte* workspace) {
  return Pass(form, step, workspace).run(pieces, body);
}

}  // namespace scree::stencil::detail
