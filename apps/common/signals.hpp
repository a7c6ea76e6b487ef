// SIGINT and SIGTERM end an app with status 128 + n, after a checkpoint if one was asked for.
#pragma once

#include "scree/engine/checkpointer.hpp"

namespace scree::apps {

void end_on_signals();

class SaveOnSignal {
 public:
  explicit SaveOnSignal(engine::Checkpointer& checkpointer);
  SaveOnSignal(const SaveOnSignal&) = delete;
  SaveOnSignal& operator=(const SaveOnSignal&) = delete;
  ~SaveOnSignal();
};

}  // namespace scree::apps
