#include "scree/stencil/job.hpp"

#include <fmt/format.h>

#include "scree/geometry/error.hpp"

namespace scree::stencil::detail {

Job::Job(const Form& its_form, const Request& request, const Cells& field)
    : form(its_form),
      shape(field.shape()),
      seed_(request.seed),
      amount_of_(&request.amount_of),
      recording_(request.recording),
      reduction_(request.reduction) {
  for (const Place& place : request.sources) sources_.push_back(field.checked(place));
  if (recording_ == nullptr) return;
  for (const Place& place : recording_->places) probes_.push_back(field.checked(place));
}

bool Job::keeps_awake(const TileSteps& steps) const {
  const auto is_owned = [owned = steps.owned.placed_in(steps.padded)](Triple place) {
    return owned.contains(place);
  };
  return keeps_all_tiles_awake() || std::ranges::any_of(sources_, is_owned) ||
         std::ranges::any_of(probes_, is_owned);
}

Index Job::longest_call(Index step) const {
  constexpr Index kMostSampleBytes = Index{16} << 20;
  return std::min(probes_.empty() ? INT64_MAX : divide_up(kMostSampleBytes, bytes_a_step()),
                  reduction_ == nullptr ? INT64_MAX : reduction_->every - step % reduction_->every);
}

void Job::begin_call(Index step, Index steps) {
  first_step_ = step;
  samples_.assign(divide_up(steps * bytes_a_step(), sizeof(std::uint64_t)), 0);
  if (reduction_ == nullptr) return;
  residuals_ = {};
  has_changed_ = false;
}

TileSteps Job::largest_steps(Extent padded, Index steps) const {
  const Box all = shape.box_of(Rect::of(padded));
  return {.field = shape.size,
          .padded = all,
          .owned = all,
          .steps = steps,
          .seed = seed_,
          .has_reduction = reduction_ != nullptr,
          .reduces = reduction_ != nullptr,
          .sources = sources_,
          .amount_of = amount_of_,
          .probes = probes_};
}

TileSteps Job::steps_of(Rect padded, Rect owned, Index first_step, Index steps) {
  TileSteps tile = largest_steps({}, steps);
  tile.padded = shape.box_of(padded);
  tile.owned = shape.box_of(owned);
  tile.first_step = first_step;
  tile.reduces = reduction_ != nullptr && (first_step + steps) % reduction_->every == 0;
  if (keeps_awake(tile)) tile.known_change = tile.reduces ? steps - 1 : steps;
  if (!probes_.empty())
    tile.samples =
        reinterpret_cast<std::byte*>(samples_.data()) + (first_step - first_step_) * bytes_a_step();
  return tile;
}

void Job::note(const TileSteps& steps, const StepsDone& done) {
  if (!steps.reduces) return;
  const std::lock_guard lock(mutex_);
  residuals_.add(done.residuals);
  has_changed_ = has_changed_ || done.last_change == steps.steps;
}

bool Job::end_call(Index steps_taken, const runtime::Ranks& ranks) {
  if (!probes_.empty()) record(steps_taken, ranks);
  const Index step = first_step_ + steps_taken;
  return reduction_ != nullptr && steps_taken > 0 && step % reduction_->every == 0 && reduce(step, ranks);
}

void Job::record(Index steps, const runtime::Ranks& ranks) {
  const Index bytes = steps * bytes_a_step();
  ranks.reduce(std::span(samples_).first(divide_up(bytes, sizeof(std::uint64_t))),
               runtime::Reduction::bit_or);
  const std::span<const std::byte> samples = std::as_bytes(std::span(samples_)).first(bytes);
  ranks.together([&] {
    std::vector<std::byte>& kept = recording_->samples;
    kept.insert(kept.end(), samples.begin(), samples.end());
    if (form.cell.has_padding()) form.cell.clear_padding(std::span(kept).last(bytes));
  });
  recording_->steps += steps;
}

bool Job::reduce(Index step, const runtime::Ranks& ranks) {
  const Residuals all = ranks.fold(residuals_, [](Residuals sum, const Residuals& more) {
    sum.add(more);
    return sum;
  });
  reduction_->values.push_back({step, reduction_->kind == Reduction::sum ? all.sum() : all.maximum()});
  if (reduction_->tolerance && std::isnan(reduction_->values.back().value)) {
    throw InputError(fmt::format(
        "The residual is NaN after step {}, so the run can't meet its tolerance; is the rule stable?", step));
  }
  return !form.uses.varies_in_time() && !has_points() && ranks.all(!has_changed_);
}

}  // namespace scree::stencil::detail
