#include "scree/stencil/pass.hpp"

#include <utility>

#include "scree/stencil/ring.hpp"
#include "scree/stencil/rule_checks.hpp"

namespace scree::stencil::detail {
namespace {

// With assertions, one row in so many runs of them is computed twice.
constexpr Index kRunsBetweenChecks = 64;

class Pass {
 public:
  Pass(const Form& form, const TileSteps& steps, std::byte* workspace, StepsDone& done)
      : form_(form),
        steps_(steps),
        done_(done),
        ring_(form, padded_.high, last_, workspace),
        sources_(steps.sources_within(form)),
        probes_(steps.probes_within()),
        scratch_(sources_.empty() ? 0 : 2 * form.cell.bytes) {
    done.last_change = std::max(done.last_change, steps.known_change);
    for (Index level = 0; level <= last_; ++level) {
      const Box needed = owned_.grown(form.radii(), last_ - level).clipped(padded_);
      levels_.push_back({.needed = needed,
                         .next = {needed.low[kRows], needed.low[kLayers]},
                         .key = form.uses.chance ? key_of(steps.seed, step_to(level)) : ScreeKey{}});
    }
    ring_.fill_outside(levels_[1].needed.grown(form.radii()));
  }

  void run(const TileCells& cells) {
    for (Index front = ring_.number_of(levels_[0].next); !levels_[last_].is_done();) {
      front += kWavefrontRows;
      for_rows_before(front, 0, [&](Row row, Index count) { take_in(cells, row, count); });
      for (Index level = 1; level <= last_; ++level) {
        for_rows_before(front - level * ring_.reach(), level, [&](Row row, Index count) {
          for (const Index end = row.row + count; row.row < end;)
            row.row += compute(row, end, level, cells.body);
        });
      }
    }
  }

 private:
  struct Level {
    Box needed;  // by the later steps
    Row next;    // to be made
    ScreeKey key;
    std::size_t source = 0;  // the first of those lists that it has not passed
    std::size_t probe = 0;

    bool is_done() const { return next.layer == needed.high[kLayers]; }
  };

  Index step_to(Index level) const { return steps_.first_step + level - 1; }

  // Calls `action(first row, count)` for the level's next rows, up to that number, a layer at a time.
  template <class Action>
  void for_rows_before(Index number, Index level, const Action& action) {
    Level& own = levels_[level];
    while (!own.is_done() && ring_.number_of(own.next) < number) {
      const Index count = std::min(number - ring_.number_of(own.next), own.needed.high[kRows] - own.next.row);
      action(own.next, count);
      own.next.row += count;
      if (own.next.row == own.needed.high[kRows]) own.next = {own.needed.low[kRows], own.next.layer + 1};
    }
  }

  void take_in(const TileCells& cells, Row first, Index count) {
    const Box& needed = levels_[0].needed;
    for (const Piece& piece : cells.pieces) {
      if (!piece.where.contains(kLayers, first.layer)) continue;
      const Index end = std::min(first.row + count, piece.where.high[kRows]);
      for (Index row = std::max(first.row, piece.where.low[kRows]); row < end; ++row)
        ring_.take_in(piece, {row, first.layer}, needed.low[kColumns], needed.high[kColumns]);
    }
    for (Index row = 0; row < count && form_.has_read_only(); ++row)
      ring_.take_in_read_only(cells.read_only, {first.row + row, first.layer});
    mirror_margins(ring_.lines_from(first, 0), count, 0);
  }

  // A rule need not be symmetric, so a mirror's image is made anew for each step.
  void mirror_margins(std::byte* const* lines, Index count, Index level) const {
    const Box& read = levels_[level + 1].needed;
    if ((is_mirror(form_.sides[side_of(kColumns, false)]) && !ring_.is_inner(kColumns, read.low[kColumns])) ||
        (is_mirror(form_.sides[side_of(kColumns, true)]) &&
         !ring_.is_inner(kColumns, read.high[kColumns] - 1)))
      std::for_each(lines, lines + count, [this](std::byte* line) { ring_.fill_margins(line); });
  }

  // Computes some rows from that one, and returns how many. Rows are compared only until this step or a later
  // one is known to change something, which in a busy tile is at once.
  Index compute(Row row, Index end, Index level, const Piece& body) {
    const bool compares = level > done_.last_change && owned_.contains(kLayers, row.layer);
    const bool reduces = level == last_ && steps_.reduces;
    const bool checks = form_.checks_purity && runs_++ % kRunsBetweenChecks == 0;
    // A row's old line is overwritten by the next rows.
    const bool is_single = compares || reduces || checks || !ring_.is_inner(kRows, row.row) ||
                           !ring_.is_inner(kLayers, row.layer);
    work_.count = is_single ? 1 : std::min(end, padded_.high[kRows] - form_.radius) - row.row;
    work_.step = step_to(level);
    work_.key = levels_[level].key;
    ring_.point_at(row, level, work_);
    step(row, levels_[level].needed);
    if (checks) check_again(row, levels_[level].needed);

    const auto [left, width] = std::pair(owned_.low[kColumns], owned_.length(kColumns));
    if (!sources_.empty() || !probes_.empty()) serve_points(row, level);
    if (compares && owned_.contains(kRows, row.row) &&
        ring_.layout().differ(*work_.next, *work_.old.table, left, width))
      done_.last_change = level;
    if (reduces) reduce(row);
    if (level < last_) mirror_margins(work_.next, work_.count, level);
    for (Index i = 0; i < work_.count && level == last_; ++i)
      ring_.layout().get(body.at({left, row.row + i, row.layer}), work_.next[i], left, width);
    return work_.count;
  }

  // A rule that asks for its place gets runs of cells that don't cross a periodic side.
  void step(Row row, const Box& needed) {
    work_.right = needed.high[kColumns];
    work_.left = needed.low[kColumns];
    if (!form_.uses.place) return form_.step_rows(form_.rule.data(), work_);
    const auto in_field = [this](Axis axis, Index index) {
      return wrapped(steps_.padded.low[axis] + index, steps_.field[axis]);
    };
    work_.place = {0, in_field(kRows, row.row), in_field(kLayers, row.layer)};
    work_.count = std::min(work_.count, steps_.field[kRows] - work_.place[kRows]);
    // More rows would overwrite cells that the next run of columns reads.
    if (in_field(kColumns, work_.left) + needed.length(kColumns) > steps_.field[kColumns])
      work_.count = std::min(work_.count, kRowsAtOnce);
    for (; work_.left < needed.high[kColumns]; work_.left = work_.right) {
      work_.place[kColumns] = in_field(kColumns, work_.left) - work_.left;
      work_.right = std::min(needed.high[kColumns], steps_.field[kColumns] - work_.place[kColumns]);
      form_.step_rows(form_.rule.data(), work_);
    }
  }

  void reduce(Row row) {
    const Box cells = steps_.counted();
    if (!cells.contains({cells.low[kColumns], row.row, row.layer})) return;
    work_.left = cells.low[kColumns];
    work_.right = cells.high[kColumns];
    residuals_.resize(cells.length(kColumns));
    form_.residuals(form_.rule.data(), work_, residuals_.data());
    done_.residuals.add(residuals_);
  }

  void check_again(Row row, const Box& needed) {
    std::byte* spare = ring_.spare_line();
    std::byte* const* next = std::exchange(work_.next, &spare);
    step(row, needed);
    work_.next = next;
    if (ring_.layout().differ(*next, spare, needed.low[kColumns], needed.length(kColumns)))
      refuse_impure_rule();
  }

  void serve_points(Row first, Index level) {
    Level& own = levels_[level];
    const auto for_each = [&](std::span<const Point> points, std::size_t& next, const auto& action) {
      for (; next < points.size(); ++next) {
        const Triple place = points[next].place;
        const Index row = ring_.number_of({place[kRows], place[kLayers]}) - ring_.number_of(first);
        if (row >= work_.count) break;
        if (own.needed.contains(place)) action(points[next].number, work_.next[row], place[kColumns]);
      }
    };
    for_each(sources_, own.source, [&](Index source, std::byte* line, Index column) {
      std::byte* cell = scratch_.data();
      std::byte* amount = cell + form_.cell.bytes;
      (*steps_.amount_of)(source, step_to(level), amount);
      ring_.layout().get(cell, line, column, 1);
      add_cell(form_.cell, amount, cell);
      ring_.layout().put(cell, line, column, 1);
    });
    for_each(probes_, own.probe, [&](Index probe, std::byte* line, Index column) {
      ring_.layout().get(steps_.sample(form_, probe, level - 1), line, column, 1);
    });
  }

  const Form& form_;
  const TileSteps& steps_;
  StepsDone& done_;
  const Index last_ = steps_.steps;
  const Box padded_ = Box::of(steps_.padded.extent());
  const Box owned_ = steps_.owned;
  Ring ring_;
  const std::vector<Point> sources_;
  const std::vector<Point> probes_;
  std::vector<double> residuals_;
  std::vector<std::byte> scratch_;
  std::vector<Level> levels_;
  RowWork work_;
  Index runs_ = 0;
};

}  // namespace

void pass_through(const Form& form, const TileSteps& steps, const TileCells& cells, std::byte* workspace,
                  StepsDone& done) {
  if (steps.steps > 0) Pass(form, steps, workspace, done).run(cells);
}

}  // namespace scree::stencil::detail
