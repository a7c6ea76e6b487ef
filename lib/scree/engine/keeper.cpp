#include "scree/engine/keeper.hpp"

#include <fmt/format.h>

namespace scree::engine {

Keeper::Keeper(Checkpoints checkpoints, const runtime::Ranks& ranks)
    : checkpoints_(std::move(checkpoints)), ranks_(ranks) {
  if (checkpoints_.save_to) ranks.on_first([this] { const io::OutputFile trial(*checkpoints_.save_to); });
  if (!checkpoints_.resume_from) return;
  ranks.together([this] {
    reader_.emplace(*checkpoints_.resume_from, ranks_.is_first());
    if (reader_->problem() != checkpoints_.problem)
      refuse(fmt::format("it is of the problem '{}', and this is '{}'", reader_->problem(),
                         checkpoints_.problem));
  });
  for (const auto& [name, array] : reader_->arrays()) unclaimed_.insert(name);
}

Kept Keeper::keep(const std::string& name, Save save, const Load& load) {
  if (unclaimed_.erase(name) > 0) load(*reader_, reader_->arrays().at(name));
  const auto entry = kept_.emplace(kept_.end(), name, std::move(save));
  return {nullptr, [this, entry](void* /*nothing*/) { kept_.erase(entry); }};
}

bool Keeper::is_due() const {
  return signal_ != 0 || (checkpoints_.save_to && since_save_.seconds() >= checkpoints_.interval_seconds);
}

void Keeper::save_if_older_than(double seconds) {
  const int signal = ranks_.maximum(signal_.load());
  // While saved state is still to be given back, a new checkpoint would hold less than the old.
  const bool saves = checkpoints_.save_to && unclaimed_.empty() &&
                     !ranks_.all(signal == 0 && !is_due() && since_save_.seconds() < seconds);
  if (saves) save();
  if (signal == 0 || !unclaimed_.empty()) return;
  throw Stopped(
      signal, saves ? fmt::format("Stopped; --resume '{}' goes on from here.", checkpoints_.save_to->string())
                    : "Stopped.");
}

void Keeper::save() {
  std::optional<io::CheckpointWriter> file;
  ranks_.on_first([&] { file.emplace(*checkpoints_.save_to, checkpoints_.problem); });
  for (const auto& entry : kept_) entry.second([&](const Rows& rows) { file->add(entry.first, rows); });
  ranks_.on_first([&] { file->commit(); });
  since_save_ = {};
  up_to_date_ = true;
}

}  // namespace scree::engine
