#include "scree/stencil/pass.hpp"

#include <utility>

#include "scree/stencil/draws.hpp"
#include "scree/stencil/ring.hpp"
#include "scree/stencil/rule_checks.hpp"

namespace scree::stencil::detail {
namespace {

// With assertions, one row in so many runs of them is computed twice.
constexpr Index kRunsBetweenChecks = 64;

class Pass {
 public:
  Pass(const Form& form, const TileSteps& steps, const TileCells& cells, std::byte* workspace,
       StepsDone& done)
      : form_(form),
        steps_(steps),
        cells_(cells),
        done_(done),
        ring_(form, padded_.high, last_, workspace),
        sources_(steps.sources_within(form)),
        probes_(steps.probes_within()),
        scratch_(sources_.empty() ? 0 : 2 * form.cell.bytes) {
    done.last_change = std::max(done.last_change, steps.known_change);
    levels_.reserve(last_ + 1);
    for (Index level = 0; level <= last_; ++level) {
      levels_.push_back({owned_.grown(form.radii(), last_ - level).clipped(padded_),
                         form.uses.chance ? key_of(steps.seed, step_to(level)) : 0});
    }
    ring_.fill_outside(levels_[1].needed.grown(form.radii()));
  }

  void run() {
    const Box first = levels_[0].needed;
    const Box last = owned_.moved(form_.radii(), last_);
    const Row block = ring_.wavefront();
    for (Index layer = first.low[kLayers]; layer < last.high[kLayers]; layer += block.layer) {
      for (Index row = first.low[kRows]; row < last.high[kRows]; row += block.row)
        advance(padded_.with(kRows, row, row + block.row).with(kLayers, layer, layer + block.layer));
    }
  }

 private:
  struct Level {
    Box needed;  // by the later steps
    std::uint64_t key = 0;
  };

  Index step_to(Index level) const { return steps_.first_step + level - 1; }

  void advance(const Box& wavefront) {
    const Triple lag{0, form_.radius, form_.radii()[kLayers]};
    for (Index level = 0; level <= last_; ++level) {
      const Box block = wavefront.moved(lag, -level).clipped(levels_[level].needed);
      for (Index layer = block.low[kLayers]; layer < block.high[kLayers]; ++layer) {
        for (Row row{block.low[kRows], layer}; row.row < block.high[kRows];)
          row.row += level == 0 ? take_in(row, block.high[kRows]) : compute(row, block.high[kRows], level);
      }
    }
  }

  Index take_in(Row first, Index end) {
    const Box& needed = levels_[0].needed;
    for (const Piece& piece : cells_.pieces) {
      if (!piece.where.contains(kLayers, first.layer)) continue;
      for (Index row = std::max(first.row, piece.where.low[kRows]);
           row < std::min(end, piece.where.high[kRows]); ++row)
        ring_.take_in(piece, {row, first.layer}, needed.low[kColumns], needed.high[kColumns]);
    }
    for (Index row = first.row; row < end && form_.has_read_only(); ++row)
      ring_.take_in_read_only(cells_.read_only, {row, first.layer});
    mirror_margins(ring_.lines_from(first, 0), end - first.row, 0);
    return end - first.row;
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
  Index compute(Row row, Index end, Index level) {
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
    // Whole cells need no last line of their own.
    const bool is_final = level == last_ && form_.cell.split == nullptr;
    for (Index i = 0; is_final && i < work_.count; ++i)
      body_rows_[i] = cells_.body.at({0, row.row + i, row.layer});
    if (is_final) work_.next = body_rows_.data();
    step(row, levels_[level].needed);
    if (checks) check_again(row, levels_[level].needed);

    const auto [left, width] = std::pair(owned_.low[kColumns], owned_.length(kColumns));
    if (!sources_.empty() || !probes_.empty()) serve_points(row, level);
    if (compares && owned_.contains(kRows, row.row) &&
        ring_.layout().differ(*work_.next, *work_.old.table, left, width))
      done_.last_change = level;
    if (reduces) reduce(row);
    if (level < last_) mirror_margins(work_.next, work_.count, level);
    for (Index i = 0; i < work_.count && level == last_ && !is_final; ++i)
      ring_.layout().get(cells_.body.at({left, row.row + i, row.layer}), work_.next[i], left, width);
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
    const bool crosses = in_field(kColumns, work_.left) + needed.length(kColumns) > steps_.field[kColumns];
    if (crosses || form_.uses.first_draw) work_.count = std::min(work_.count, kRowsAtOnce);
    for (; work_.left < needed.high[kColumns]; work_.left = work_.right) {
      work_.place[kColumns] = in_field(kColumns, work_.left) - work_.left;
      work_.right = std::min(needed.high[kColumns], steps_.field[kColumns] - work_.place[kColumns]);
      draws_.draw_for(work_);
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
    const auto for_each = [&](std::span<const Point> points, const auto& action) {
      const auto from = [points, first](Index row) {
        return std::ranges::lower_bound(points, std::pair(first.layer, row), {}, [](const Point& point) {
          return std::pair(point.place[kLayers], point.place[kRows]);
        });
      };
      for (const auto& [place, number] : std::span(from(first.row), from(first.row + work_.count))) {
        if (levels_[level].needed.contains(place))
          action(number, work_.next[place[kRows] - first.row], place[kColumns]);
      }
    };
    for_each(sources_, [&](Index source, std::byte* line, Index column) {
      std::byte* cell = scratch_.data();
      std::byte* amount = cell + form_.cell.bytes;
      (*steps_.amount_of)(source, step_to(level), amount);
      ring_.layout().get(cell, line, column, 1);
      add_cell(form_.cell, amount, cell);
      ring_.layout().put(cell, line, column, 1);
    });
    for_each(probes_, [&](Index probe, std::byte* line, Index column) {
      ring_.layout().get(steps_.sample(form_, probe, level - 1), line, column, 1);
    });
  }

  const Form& form_;
  const TileSteps& steps_;
  const TileCells& cells_;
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
  Draws draws_{form_, padded_.length(kColumns)};
  std::array<std::byte*, kSolidWavefrontRows> body_rows_{};
  RowWork work_;
  Index runs_ = 0;
};

}  // namespace

void pass_through(const Form& form, const TileSteps& steps, const TileCells& cells, std::byte* workspace,
                  StepsDone& done) {
  if (steps.steps > 0) Pass(form, steps, cells, workspace, done).run();
}

}  // namespace scree::stencil::detail
