#include "apps/common/signals.hpp"

#include <unistd.h>

#include <csignal>

namespace scree::apps {
namespace {

std::atomic<engine::Checkpointer*> saving_checkpointer =
    nullptr;  // global, since a signal handler takes no argument

void on_signal(int signal) {
  engine::Checkpointer* checkpointer = saving_checkpointer;
  if (checkpointer == nullptr || checkpointer->is_up_to_date()) _exit(128 + signal);
  checkpointer->ask_to_stop(signal);
}

}  // namespace

void end_on_signals() {
  struct sigaction action {};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
  // A file-size limit or a closed pipe should fail a write, not end the process without a word.
  for (const int signal : {SIGXFSZ, SIGPIPE}) std::signal(signal, SIG_IGN);
}

SaveOnSignal::SaveOnSignal(engine::Checkpointer& checkpointer) { saving_checkpointer = &checkpointer; }
SaveOnSignal::~SaveOnSignal() { saving_checkpointer = nullptr; }

}  // namespace scree::apps
