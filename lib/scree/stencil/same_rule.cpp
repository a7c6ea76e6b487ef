#include "scree/stencil/same_rule.hpp"

#include <fmt/format.h>

namespace scree::stencil::detail {
namespace {

constexpr Index kSamples = 64;  // of all ranks together

// A rule may rely on what its model keeps true, so it is shown only neighbourhoods that the field has.
class Sampler {
 public:
  Sampler(const engine::DistributedView& cells, const Form& form) : grid_(cells), form_(form) {}

  // Most rules leave a uniform field alone, so these lie at the edge, and where the cells change.
  std::vector<std::byte> neighbourhoods(Index count) {
    grid_.for_each_block([&](Rect block) {
      const RawView cells = grid_.view().window(block);
      for (Index row = 0; row < cells.height() && count > 0; ++row) {
        const std::byte* first = cells.row(row);
        const std::byte* end = first + cells.row_bytes();
        const std::byte* change = std::mismatch(first + form_.cell_bytes, end, first).first;
        if (change == end && !found_.empty() && std::equal(first, end, cells.row(row - 1))) continue;
        const Index column = block.left + (change == end ? 0 : (change - first) / form_.cell_bytes);
        const Index further_in =
            std::max(block.left + form_.radius, std::min(column, block.right - 1 - form_.radius));
        if (append(block.top + row, column) ||
            (further_in < block.right && append(block.top + row, further_in)))
          --count;
      }
    });
    return found_;
  }

 private:
  // Null if another rank has it.
  const std::byte* cell_at(Index row, Index column) const {
    const auto within = [](Index index, Index length, BoundaryKind low, BoundaryKind high) {
      return low == BoundaryKind::periodic ? (index % length + length) % length
                                           : through_mirrors(index, length, low, high);
    };
    const Rect all = Rect::of(grid_.extent());
    column = within(column, all.right, form_.boundaries.left, form_.boundaries.right);
    row = within(row, all.bottom, form_.boundaries.top, form_.boundaries.bottom);
    if (!all.contains(0, column)) return form_.outside_columns(column >= 0);
    return all.contains(row, 0) ? grid_.find(row, column) : form_.outside_rows(row >= 0);
  }

  // Returns false, and adds nothing, unless this rank has all of the neighbourhood.
  bool append(Index row, Index column) {
    std::vector<std::byte> cells;
    for (Index y = row - form_.radius; y <= row + form_.radius; ++y) {
      for (Index x = column - form_.radius; x <= column + form_.radius; ++x) {
        const std::byte* cell = cell_at(y, x);
        if (cell == nullptr) return false;
        cells.insert(cells.end(), cell, cell + form_.cell_bytes);
      }
    }
    found_.insert(found_.end(), cells.begin(), cells.end());
    return true;
  }

  const engine::DistributedView& grid_;
  const Form& form_;
  std::vector<std::byte> found_;
};

void append_value(const Form& form, const std::byte* cell, std::string& values) {
  for (const std::byte bits : form.value_bits) values += static_cast<char>(*cell++ & bits);
}

void append_next_values(const Form& form, std::span<const std::byte> neighbourhoods, std::string& values) {
  const Index side = 2 * form.radius + 1;
  const RawGrid scratch({side, kRowsAtOnce + side}, form.cell_bytes);
  const RawView view = scratch.view();
  std::vector<std::byte*> rows(view.height());
  for (Index row = 0; row < view.height(); ++row) rows[row] = view.row(row);
  for (auto from = neighbourhoods.begin(); from != neighbourhoods.end();) {
    for (Index row = kRowsAtOnce; row < view.height(); ++row, from += view.row_bytes())
      std::copy_n(from, view.row_bytes(), rows[row]);
    form.step_rows(form.rule.data(), rows.data(), 1, form.radius, form.radius + 1);
    append_value(form, rows[0] + form.radius * form.cell_bytes, values);
  }
}

}  // namespace

void check_same_rule(const engine::DistributedView& cells, const Form& form) {
  const runtime::Ranks& ranks = cells.ranks();
  if (!ranks.several()) return;
  const std::vector<std::byte> neighbourhoods =
      ranks.concatenate(Sampler(cells, form).neighbourhoods(divide_up(kSamples, ranks.count())));
  std::string values;
  for (std::size_t at = 0; at < form.outside.size(); at += form.cell_bytes)
    append_value(form, &form.outside[at], values);
  ranks.together([&] { append_next_values(form, neighbourhoods, values); });
  ranks.check_same_problem(
      fmt::format("a rule and boundaries whose values hash to {:x}", std::hash<std::string>()(values)));
}

}  // namespace scree::stencil::detail
