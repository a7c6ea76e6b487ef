#include "apps/common/signals.hpp"

#include <unistd.h>

#include <csignal>

namespace scree::apps {
namespace {

std::atomic<engine::Keeper*> saving_keeper = nullptr;  // a handler has no other way in

void on_signal(int signal) {
  engine::Keeper* keeper = saving_keeper;
  if (keeper == nullptr || keeper->is_up_to_date()) _exit(128 + signal);
  keeper->ask_to_stop(signal);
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

SaveOnSignal::SaveOnSignal(engine::Keeper& keeper) { saving_keeper = &keeper; }
SaveOnSignal::~SaveOnSignal() { saving_keeper = nullptr; }

}  // namespace scree::apps
