#include "scree/stencil/state.hpp"

namespace scree::stencil::detail {
namespace {

// Writes it, or refuses a checkpoint that has another.
template <class Number>
void transfer_setting(engine::Archive& archive, const Request& request, const std::string& name,
                      const std::vector<Number>& own) {
  std::vector<Number> saved = own;
  archive.field(name, saved);
  if (saved != own) request.checkpointer->refuse("it was saved with other settings for its " + name);
}

void transfer_recording(engine::Archive& archive, const Request& request, Recording& recording) {
  std::vector<Index> places;
  for (const Place& place : recording.places)
    places.insert(places.end(), {place.layer, place.row, place.column});
  transfer_setting(archive, request, "probes", places);
  archive.field("probe_steps", recording.steps);
  const Extent extent{std::ssize(recording.places), recording.steps};
  recording.samples.resize(extent.cells() * recording.cell_bytes);
  if (recording.samples.empty()) return;
  archive.field("probe_samples",
                engine::DistributedView(
                    RawView(recording.samples.data(), extent, extent.width, recording.cell_bytes), {}));
}

void transfer_reduction(engine::Archive& archive, const Request& request, Reduction& reduction) {
  transfer_setting(archive, request, "reduction", std::vector<Index>{reduction.kind});
  std::vector<Index> steps;
  std::vector<double> values;
  for (const auto [step, value] : reduction.values) {
    steps.push_back(step);
    values.push_back(value);
  }
  archive.field("reduction_steps", steps);
  archive.field("reduction_values", values);
  if (steps.size() != values.size()) request.checkpointer->refuse("its arrays don't fit its problem");
  reduction.values.clear();
  for (std::size_t i = 0; i < steps.size(); ++i) reduction.values.push_back({steps[i], values[i]});
}

}  // namespace

void State::transfer(engine::Archive& archive) {
  const engine::Checkpointer& checkpointer = *request.checkpointer;
  if (request.recording == nullptr && checkpointer.holds("probes"))
    checkpointer.refuse("it has probes, and this run has none");
  if (request.reduction == nullptr && checkpointer.holds("reduction"))
    checkpointer.refuse("it has a reduction, and this run has none");
  if (form.uses.chance || checkpointer.holds("seed"))
    transfer_setting(archive, request, "seed", std::vector{request.seed});

  // Without "field_step", a checkpoint is of a run that began at step 0.
  const bool is_reading = checkpointer.holds("steps");
  archive.field("steps", steps);
  if (is_reading) field_step = steps;
  archive.field("field_step", field_step);
  if (field_step < 0) checkpointer.refuse("its step is negative");
  archive.field("cells", cells);
  if (request.recording != nullptr) transfer_recording(archive, request, *request.recording);
  if (request.reduction == nullptr) return;
  transfer_reduction(archive, request, *request.reduction);
  Index rests = is_at_rest ? 1 : 0;
  archive.field("at_rest", rests);
  is_at_rest = rests != 0;
}

}  // namespace scree::stencil::detail
