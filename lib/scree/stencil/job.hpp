// What all tasks of a run share beside the rule: the seed, the sources, and the places for their results.
#pragma once

#include <mutex>

#include "scree/stencil/run.hpp"

namespace scree::stencil::detail {

class Job {
 public:
  // Throws InputError for a place that is not in the field.
  Job(const Form& its_form, const Request& request, const Cells& field);
  // For a trial, which leaves no results.
  Job(const Form& its_form, const Shape& its_shape) : form(its_form), shape(its_shape) {}

  bool has_points() const { return !sources_.empty() || !probes_.empty(); }
  bool has_reduction() const { return reduction_ != nullptr; }
  bool keeps_all_tiles_awake() const { return form.uses.varies_in_time() || has_reduction(); }

  // How many steps the engine may take in one call, from that step of the field.
  Index longest_call(Index step) const;
  // Before and after such a call, on every rank. The second returns whether the field is known to be at rest,
  // and throws InputError if a tolerance can never be met.
  void begin_call(Index step, Index steps);
  bool end_call(Index steps_taken, const runtime::Ranks& ranks);

  // On any thread, during a call.
  TileSteps steps_of(Rect padded, Rect owned, Index first_step, Index steps);
  void note(const TileSteps& steps, const StepsDone& done);
  // For sizes alone.
  TileSteps largest_steps(Extent padded, Index steps) const;

  const Form& form;
  const Shape shape;

 private:
  Index bytes_a_step() const { return std::ssize(probes_) * form.cell.bytes; }
  bool keeps_awake(const TileSteps& steps) const;
  void record(Index steps, const runtime::Ranks& ranks);
  bool reduce(Index step, const runtime::Ranks& ranks);

  std::uint64_t seed_ = 0;
  std::vector<Triple> sources_;
  const AmountOf* amount_of_ = nullptr;
  std::vector<Triple> probes_;
  Recording* recording_ = nullptr;
  Reduction* reduction_ = nullptr;

  // Of the present call.
  Index first_step_ = 0;
  std::vector<std::uint64_t> samples_;  // zeros, but for this rank's probes
  std::mutex mutex_;                    // guards the rest
  Residuals residuals_;
  bool has_changed_ = false;
};

}  // namespace scree::stencil::detail
