#include "scree/stencil/request.hpp"

#include <fmt/format.h>

#include "scree/geometry/error.hpp"
#include "scree/stencil/kernel.hpp"

namespace scree::stencil::detail {
namespace {

std::string describe(const Cells& field, const Form& form, const Request& request) {
  std::string text = fmt::format("rule {} on {} cells, for {} steps", form.type_name,
                                 fmt::join(std::span(field.shape().size).first(form.dimensions), "x"),
                                 request.steps.value_or(INT64_MAX));
  if (form.uses.varies_in_time())
    text += fmt::format(" from step {}, with seed {}", field.step, request.seed);
  if (const Reduction* reduction = request.reduction) {
    text += fmt::format(", with a {} every {} from {}, down to {}",
                        reduction->kind == Reduction::sum ? "sum" : "maximum", reduction->every, field.step,
                        reduction->tolerance.value_or(-HUGE_VAL));
  }
  return text;
}

void check_fields(const runtime::Session& session, const FieldList& fields, const Request& request) {
  std::vector<const Cells*> all(fields.written.begin(), fields.written.end());
  all.insert(all.end(), fields.read.begin(), fields.read.end());
  const Index ranks = session.ranks().count();
  for (const Cells* field : all) {
    if (field->ranks().count() != ranks ||
        (request.checkpointer != nullptr && request.checkpointer->ranks().count() != ranks))
      throw InputError("The session and the checkpointer must be made with the field's ranks.");
    if (field->shape() != all.front()->shape()) throw InputError("A rule's fields must all be of one size.");
  }
  for (const Cells* field : fields.written) {
    if (std::ranges::count(all, field) > 1)
      throw InputError("A field that a rule advances can be given to it only once.");
  }
}

void check_options(const Form& form, const Request& request) {
  if (request.steps.value_or(0) < 0 || request.depth.value_or(1) < 1 ||
      (request.tile && Box::of(*request.tile).empty()))
    throw InputError("Steps count from 0; a depth and a tile's sides from 1.");
  for (const Axis axis : kAxes) {
    if (form.wraps(axis) != (form.sides[side_of(axis, true)] == BoundaryKind::periodic))
      throw InputError("A periodic side needs a periodic one opposite.");
  }
  if (!request.sources.empty() && form.cell.members.empty())
    throw InputError(fmt::format(
        "A source needs a cell that is a number, or a plain struct of up to {} numbers.", kMostMembers));
  const Reduction* reduction = request.reduction;
  if (reduction == nullptr) return;
  if (form.residuals == nullptr)
    throw InputError("A reduction needs the rule's double residual(Cell old, Cell next) const.");
  if (reduction->every < 1 || std::isnan(reduction->tolerance.value_or(0)))
    throw InputError("A reduction's `every` counts from 1, and its tolerance must be a number.");
}

}  // namespace

void check_request(const runtime::Session& session, const FieldList& fields, const Form& form,
                   const Request& request) {
  const Cells& first = *fields.written.front();
  first.ranks().check_same_call("the start of a run");
  if (first.ranks().several()) first.ranks().check_same_problem(describe(first, form, request));
  first.ranks().together([&] {
    check_options(form, request);
    check_fields(session, fields, request);
    if (session.cpu_workers() == 0 && !suits_accelerators(form, session.devices())) {
      throw InputError(session.devices().opencl && form.program->opencl_source == nullptr
                           ? "The rule has no OpenCL form; give it kOpenCl, or use the CPU."
                           : "The rule has no CUDA form; compile it with nvcc, or use the CPU.");
    }
    // The job looks for its sources and probes in the field.
    const Job job(form, request, first);
  });
}

}  // namespace scree::stencil::detail
