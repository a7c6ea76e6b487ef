#include "scree/stencil/run.hpp"

#include <fmt/format.h>

#include "scree/engine/spread.hpp"
#include "scree/engine/watch.hpp"
#include "scree/geometry/error.hpp"
#include "scree/stencil/plan.hpp"
#include "scree/stencil/rule.hpp"
#include "scree/stencil/same_rule.hpp"

namespace scree::stencil::detail {
namespace {

void check_request(const runtime::Session& session, const Cells& cells, const Form& form,
                   const Request& request) {
  if (request.steps.value_or(0) < 0 || request.depth.value_or(1) < 1 ||
      (request.tile && Rect::of(*request.tile).empty()))
    throw InputError("Steps count from 0; a depth and a tile's sides from 1.");
  const Index ranks = cells.ranks().count();
  if (session.ranks().count() != ranks ||
      (request.keeper != nullptr && request.keeper->ranks().count() != ranks))
    throw InputError("The session and the keeper must be made with the field's ranks.");
  if (session.cpu_workers() == 0 && !suits_accelerators(form, session.devices())) {
    throw InputError(session.devices().opencl && form.program->opencl_source == nullptr
                         ? "The rule has no OpenCL form; give it kOpenCl, or use the CPU."
                         : "The rule has no CUDA form; compile it with nvcc, or use the CPU.");
  }
}

std::string problem_of(const Cells& cells, const Form& form, const Request& request) {
  return fmt::format("rule {} on {}x{} cells, for {} steps", form.type_name, cells.view().width(),
                     cells.view().height(), request.steps.value_or(INT64_MAX));
}

// A halo reaches only the next copy of a periodic grid, so an axis shorter than the radius is repeated.
Extent repeated_extent(Extent grid, Index radius, Periodic periodic) {
  const auto side = [radius](Index length, bool wraps) {
    return wraps ? round_up(std::max(length, radius), length) : length;
  };
  return {side(grid.width, periodic.columns), side(grid.height, periodic.rows)};
}

// Fills `to` with copies of `from`, or with its top left.
void repeat(const Cells& from, const Cells& to) {
  const RawView source = from.view();
  engine::fetch_all(from.ranks(), source);
  const Rect own = to.own_rows();
  for (Index row = own.top; row < own.bottom; ++row) {
    for (Index done = 0; done < to.view().row_bytes(); done += source.row_bytes()) {
      std::memcpy(to.view().row(row) + done, source.row(row % source.height()),
                  std::min(source.row_bytes(), to.view().row_bytes() - done));
    }
  }
}

// So that equal fields are equal bytes, in memory and in checkpoints.
void clear_padding(const Cells& cells, const Form& form) {
  if (form.value_bits == std::vector(form.cell_bytes, std::byte{0xff})) return;
  const Rect own = cells.own_rows();
  for (std::byte* byte = cells.view().row(own.top); byte != cells.view().row(own.bottom);) {
    for (const std::byte bits : form.value_bits) *byte++ &= bits;
  }
}

}  // namespace

Outcome run(runtime::Session& session, Cells& cells, const Form& form, const Request& request) {
  const runtime::Ranks& ranks = cells.ranks();
  if (ranks.several()) ranks.check_same_problem(problem_of(cells, form, request));
  ranks.together([&] { check_request(session, cells, form, request); });
  const Extent extent = repeated_extent(cells.view().extent(), form.radius, request.periodic);
  std::optional<Cells> repeated;
  if (extent != cells.view().extent()) repeated.emplace(extent, form.cell_bytes, ranks);

  engine::Plan plan = make_plan(session, extent, form, request);
  StencilRule rule(form, plan.depth, suits_accelerators(form, session.devices()));
  ranks.require_memory(engine::overhead_bytes(rule, extent, form.cell_bytes, plan, session), "This tiling");

  const engine::Watch watch{request.keeper};
  const Index limit = request.steps.value_or(INT64_MAX);
  Index steps = 0;
  const engine::Kept kept_steps = watch.keep("steps", steps);
  if (steps < 0 || steps > limit) request.keeper->refuse("it is past the last step of this run");
  const engine::Kept kept_cells = watch.keep("cells", cells.view(), ranks.bands(cells.view().extent()));
  if (steps < limit) check_same_rule(cells, form, request.periodic);

  for (bool goes_on = true; goes_on;) {
    plan.step_limit = watch.next_stop(steps, limit) - steps;
    if (repeated) repeat(cells, *repeated);
    const engine::Outcome part =
        engine::run(session, (repeated ? *repeated : cells).view(), rule, plan, {}, watch.pause_test());
    if (repeated) repeat(*repeated, cells);
    clear_padding(cells, form);
    steps += part.steps;
    goes_on = part.paused;
    watch.rest(/*always=*/true);
  }
  return {.steps = steps, .at_rest = steps < limit};
}

}  // namespace scree::stencil::detail
