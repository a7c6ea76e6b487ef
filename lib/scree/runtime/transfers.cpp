#include <memory>

#include "scree/runtime/simulator.hpp"
#include "scree/runtime/tasks.hpp"

namespace scree::runtime {

// For the simulator: what StarPU-MPI takes. Measured with StarPU 1.3 and Open MPI.
constexpr double kSecondsToPostOrFinish = 3e-6;

// What a transfer carries, from its posting to its callback.
struct Posted {
  TaskGroup* group;
  Transfer transfer;
  bool is_send;
  Index id = 0;

  static void finish(void* argument) noexcept {
    const Charged charged;
    std::unique_ptr<Posted> self(static_cast<Posted*>(argument));
    TaskGroup& group = *self->group;
    charge(kSecondsToPostOrFinish);
    if (!self->is_send) group.report(self->transfer, false, self->id);
    if (self->transfer.then) group.guard(self->transfer.then);
    self.reset();
    group.retire();
  }
};

void TaskGroup::report(const Transfer& transfer, bool is_send, Index id) const {
  if (session_.listeners().empty()) return;
  // Tags and round numbers both repeat, so the key also takes the number of the task group.
  std::uint64_t key = 0;
  for (const Index part : {conversation_, transfer.round, transfer.tag}) {
    key = (key ^ static_cast<std::uint64_t>(part)) * 0x9E3779B97F4A7C15;
    key ^= key >> 29;
  }
  const RawView cells = transfer.handle->home();
  const TransferRecord record{is_send,
                              transfer.peer,
                              static_cast<Index>(key >> 1),
                              Session::now(),
                              cells.row_bytes() * cells.height(),
                              transfer.round,
                              id};
  for (TaskListener* listener : session_.listeners()) listener->transferred(record);
}

void TaskGroup::send(Transfer transfer) {
  const RawView cells = transfer.handle->home();
  ++session_.effort().messages;
  session_.effort().message_bytes += cells.row_bytes() * cells.height();
  session_.effort().conversations = conversation_;
  void* handle = transfer.handle->get();
  note_at_home(*transfer.handle, Mode::read);
  report(transfer, true, transfer.handle->history().writer);
  auto* posted = new Posted{this, std::move(transfer), true};
  admit();
  charge(kSecondsToPostOrFinish);
  const Uncharged uncharged;
  session_.ranks().network()->send(handle, posted->transfer.peer, posted->transfer.tag, Posted::finish,
                                   posted);
}

void TaskGroup::receive(Transfer transfer) {
  void* handle = transfer.handle->get();
  auto* posted = new Posted{this, std::move(transfer), false};
  if (!session_.listeners().empty())
    posted->transfer.handle->history().writer = posted->id = session_.effort().next_id++;
  note_at_home(*posted->transfer.handle, Mode::write);
  admit();
  charge(kSecondsToPostOrFinish);
  const Uncharged uncharged;
  session_.ranks().network()->receive(handle, posted->transfer.peer, posted->transfer.tag, Posted::finish,
                                      posted);
}

}  // namespace scree::runtime
