#include <memory>

#include "scree/runtime/tasks.hpp"

namespace scree::runtime {

// What a transfer carries, from its posting to its callback.
struct Posted {
  TaskGroup* group;
  Transfer transfer;

  static void finish(void* argument) noexcept {
    std::unique_ptr<Posted> self(static_cast<Posted*>(argument));
    TaskGroup& group = *self->group;
    if (self->transfer.then) group.guard(self->transfer.then);
    self.reset();
    group.retire();
  }
};

void TaskGroup::send(Transfer transfer) {
  const RawView cells = transfer.handle->home();
  ++session_.effort().messages;
  session_.effort().message_bytes += cells.row_bytes() * cells.height();
  auto* posted = new Posted{this, std::move(transfer)};
  admit();
  session_.ranks().network()->send(posted->transfer.handle->get(), posted->transfer.peer,
                                   posted->transfer.tag, Posted::finish, posted);
}

void TaskGroup::receive(Transfer transfer) {
  auto* posted = new Posted{this, std::move(transfer)};
  admit();
  session_.ranks().network()->receive(posted->transfer.handle->get(), posted->transfer.peer,
                                      posted->transfer.tag, Posted::finish, posted);
}

}  // namespace scree::runtime
