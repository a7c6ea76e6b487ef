#include "scree/engine/checkpointer.hpp"

#include <fmt/format.h>

namespace scree::engine {

const io::CheckpointReader::Array* Archive::find(const std::string& name) const {
  return unread_ != nullptr && unread_->contains(name) ? &reader_->arrays().at(name) : nullptr;
}

void Archive::field(const std::string& name, const Save& save, const Load& load) {
  if (reader_ == nullptr) return save([&](const Rows& rows) { writer_->add(name, rows); });
  if (unread_->erase(name) > 0) load(*reader_, reader_->arrays().at(name));
}

void Archive::field(const std::string& name, const DistributedView& grid) {
  const RawView cells = grid.view();
  const auto save = [&](const std::function<void(const Rows&)>& write) {
    if (grid.ranks().several() && !cells.bounds().empty()) return grid.stream_to_first(write);
    ranks_.on_first([&] { write(rows_of(cells)); });
  };
  field(name, save, [&](io::CheckpointReader& reader, const io::CheckpointReader::Array& array) {
    if (array.extent != cells.extent() || array.cell_bytes != cells.cell_bytes())
      reader.refuse("its arrays don't fit its problem");
    ranks_.together(
        [&] { grid.for_each_block([&](Rect block) { reader.read(array, block, cells.window(block)); }); });
  });
}

void Archive::resizable_field(const std::string& name, DistributedGrid& grid) {
  if (const io::CheckpointReader::Array* saved = find(name)) {
    grid = {};
    ranks_.require_memory(static_cast<double>(saved->extent.cells() * saved->cell_bytes), "The checkpoint");
    grid = DistributedGrid(saved->extent, saved->cell_bytes, {ranks_});
  }
  field(name, grid);
}

Checkpointer::Checkpointer(Checkpoints checkpoints, const runtime::Ranks& ranks)
    : checkpoints_(std::move(checkpoints)), ranks_(ranks) {
  if (checkpoints_.save_to) ranks.on_first([this] { const io::OutputFile trial(*checkpoints_.save_to); });
  if (!checkpoints_.resume_from) return;
  ranks.together([this] {
    reader_.emplace(*checkpoints_.resume_from, ranks_.is_first());
    if (reader_->problem() != checkpoints_.problem)
      refuse(fmt::format("it is of the problem '{}', and this is '{}'", reader_->problem(),
                         checkpoints_.problem));
  });
  for (const auto& [name, array] : reader_->arrays()) unread_.insert(name);
}

Registration Checkpointer::attach(std::function<void(Archive&)> transfer) {
  if (reader_) {
    Archive archive(ranks_, *reader_, unread_);
    transfer(archive);
  }
  const auto entry = states_.insert(states_.end(), std::move(transfer));
  return {nullptr, [this, entry](void* /*nothing*/) { states_.erase(entry); }};
}

bool Checkpointer::is_due() const {
  return signal_ != 0 || (checkpoints_.save_to && since_save_.seconds() >= checkpoints_.interval_seconds);
}

void Checkpointer::save_if_older_than(double seconds, const std::function<void()>& prepare) {
  const int signal = ranks_.maximum(signal_.load());
  // While some saved state is still unread, a new checkpoint would hold less than the old.
  const bool saves = checkpoints_.save_to && unread_.empty() &&
                     !ranks_.all(signal == 0 && !is_due() && since_save_.seconds() < seconds);
  if ((saves || signal != 0) && prepare) prepare();
  if (saves) save();
  if (signal == 0 || !unread_.empty()) return;
  throw Stopped(
      signal, saves ? fmt::format("Stopped; --resume '{}' goes on from here.", checkpoints_.save_to->string())
                    : "Stopped.");
}

void Checkpointer::save() {
  std::optional<io::CheckpointWriter> file;
  ranks_.on_first([&] { file.emplace(*checkpoints_.save_to, checkpoints_.problem); });
  Archive archive(ranks_, file ? &*file : nullptr);
  for (const auto& transfer : states_) transfer(archive);
  ranks_.on_first([&] { file->commit(); });
  since_save_ = {};
  up_to_date_ = true;
}

}  // namespace scree::engine
