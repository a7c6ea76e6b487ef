#include "scree/sandpile/state.hpp"

namespace scree::sandpile {

void State::transfer(engine::Archive& archive) {
  archive.field("plane_width", plane_width);
  if (archive.has(by_definition, "first_iterations")) {
    archive.field("first_iterations", by_definition->iterations);
    archive.resizable_field("second_start", by_definition->zero);
    archive.resizable_field("stable_start", by_definition->stable_start);
  }
  archive.field("window_width", window_width);
  archive.field("uniform_class", uniform_class);
  archive.field("symmetries", symmetries);
  archive.field("level", level);
  if (archive.has(guessing, "coarser")) {
    archive.resizable_field("coarser", guessing->coarser);
    archive.field("guessed", guessing->guessed);
    archive.field("forecast_error", guessing->forecast.error);
    archive.field("forecast_drift", guessing->forecast.drift);
    archive.field("forecast_overshoot", guessing->forecast.least_overshoot);
    archive.field("forecast_busy_share", guessing->forecast.busy_share);
  }
  archive.field("margin", margin);
  archive.field("lowered", lowered);
  if (archive.has(attempts, "iterations")) {
    archive.field("iterations", attempts->iterations);
    archive.field("corrections", attempts->corrections);
    archive.field("kept_width", attempts->kept.width);
    archive.field("kept_height", attempts->kept.height);
    archive.field("diagonal", attempts->diagonal);
  }
  if (archive.has(toppling, "heights")) {
    archive.resizable_field("heights", toppling->heights);
    archive.field("sweeps", toppling->sweeps);
    archive.field("top_row", toppling->top_row);
  }
}

std::shared_ptr<State> state_of(const engine::Hooks& hooks) {
  return hooks.checkpointer() != nullptr ? hooks.checkpointer()->shared_state<State>()
                                         : std::make_shared<State>();
}

}  // namespace scree::sandpile
