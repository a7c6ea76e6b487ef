#include "python/native/job.hpp"

#include <csignal>

namespace scree::python {

OpenSession::OpenSession(const runtime::SessionOptions& options, bool traces) {
  const Variables before = all_variables();
  session_ = std::make_unique<runtime::Session>(options);
  if (traces) trace_ = std::make_unique<runtime::Trace>(*session_);
  variables_ = all_variables();
  set_all_variables(before);
}

void OpenSession::close() {
  const Variables before = all_variables();
  set_all_variables(variables_);
  spare_copy.reset();
  trace_.reset();
  session_.reset();
  variables_.clear();
  set_all_variables(before);
}

engine::Checkpointer& Job::stopper(const runtime::Ranks& ranks) {
  const std::lock_guard lock(mutex_);
  return stopper_.emplace(engine::Checkpoints{}, ranks);
}

void Job::stop_at_whole_step() {
  const std::lock_guard lock(mutex_);
  stopper_ ? stopper_->ask_to_stop(SIGINT) : abandon();
}

std::string Job::phase() const {
  const std::lock_guard lock(mutex_);
  return phase_;
}

void Job::set_phase(std::string phase) {
  const std::lock_guard lock(mutex_);
  phase_ = std::move(phase);
}

}  // namespace scree::python
