#include "scree/stencil/same_rule.hpp"

#include <fmt/format.h>

namespace scree::stencil::detail {
namespace {

constexpr Index kSamples = 64;  // of all ranks together

// A rule may rely on what its model keeps true, so it is shown only neighbourhoods that the field has.
class Sampler {
 public:
  Sampler(const Cells& cells, const Form& form, Periodic periodic)
      : grid_(cells.view()), own_(cells.own_rows()), form_(form), periodic_(periodic) {}

  // Most rules leave a uniform field alone, so these lie at the edge, and where the cells change.
  std::vector<std::byte> neighbourhoods(Index count) const {
    std::vector<std::byte> found;
    for (Index row = own_.top; row < own_.bottom && count > 0; ++row) {
      if (!has_rows_around(row)) continue;
      const std::byte* first = grid_.row(row);
      const std::byte* end = first + grid_.row_bytes();
      const std::byte* change = std::mismatch(first + form_.cell_bytes, end, first).first;
      if (change == end && !found.empty() && std::equal(first, end, grid_.row(row - 1))) continue;
      append(row, change == end ? 0 : (change - first) / form_.cell_bytes, found);
      --count;
    }
    return found;
  }

 private:
  bool has_rows_around(Index row) const {
    Rect needed{0, row - form_.radius, grid_.width(), row + form_.radius + 1};
    if (!periodic_.rows) needed = needed.clipped(Rect::of(grid_.extent()));
    return needed.top >= own_.top && needed.bottom <= own_.bottom;
  }

  void append(Index row, Index column, std::vector<std::byte>& found) const {
    const Index width = grid_.width();
    for (Index y = row - form_.radius; y <= row + form_.radius; ++y) {
      for (Index unwrapped = column - form_.radius; unwrapped <= column + form_.radius; ++unwrapped) {
        const Index x = periodic_.columns ? (unwrapped % width + width) % width : unwrapped;
        const std::byte* cell =
            own_.contains(y, x) ? grid_.row(y) + x * form_.cell_bytes : form_.outside.data();
        found.insert(found.end(), cell, cell + form_.cell_bytes);
      }
    }
  }

  RawView grid_;
  Rect own_;
  const Form& form_;
  Periodic periodic_;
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

void check_same_rule(const Cells& cells, const Form& form, Periodic periodic) {
  const runtime::Ranks& ranks = cells.ranks();
  if (!ranks.several()) return;
  const std::vector<std::byte> neighbourhoods =
      ranks.concatenate(Sampler(cells, form, periodic).neighbourhoods(divide_up(kSamples, ranks.count())));
  std::string values;
  if (!periodic.rows || !periodic.columns) append_value(form, form.outside.data(), values);
  ranks.together([&] { append_next_values(form, neighbourhoods, values); });
  ranks.check_same_problem(
      fmt::format("a rule and an outside whose values hash to {:x}", std::hash<std::string>()(values)));
}

}  // namespace scree::stencil::detail
