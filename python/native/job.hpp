// A session, and one call in it. The call runs on a thread of its own, while Python's thread watches its
// progress and may stop it.
#pragma once

#include <pybind11/pybind11.h>

#include "python/native/variables.hpp"
#include "scree/engine/checkpointer.hpp"
#include "scree/runtime/trace.hpp"
#include "scree/stencil/cells.hpp"

namespace scree::python {

namespace py = pybind11;

// Its calls need the GIL, which keeps Python's other threads from the environment while that is changed.
class OpenSession {
 public:
  OpenSession(const runtime::SessionOptions& options, bool traces);

  runtime::Session& session() { return *session_; }
  const Variables& variables() const { return variables_; }
  void write_trace(const std::filesystem::path& path) { trace_->write(path); }
  void close();

  // The last copy of a rule's fields. Fresh memory would cost the next call as much as several steps.
  std::optional<stencil::detail::Cells> spare_copy;

 private:
  std::unique_ptr<runtime::Session> session_;
  std::unique_ptr<runtime::Trace> trace_;
  Variables variables_;  // as the session set them
};

class Job {
 public:
  void begin(OpenSession& session) { open_ = &session; }

  // Calls `action(session)` without the GIL.
  template <class Action>
  auto run(const Action& action) {
    runtime::Session& session = open_->session();
    runtime::ScopedEnvironment environment;
    set_starpu_variables(open_->variables(), environment);
    session.interrupt_on(&is_abandoned_);
    const std::shared_ptr<void> forget(nullptr, [&](void* /*nothing*/) { session.interrupt_on(nullptr); });
    const py::gil_scoped_release released;
    return action(session);
  }

  std::optional<stencil::detail::Cells>& spare_copy() { return open_->spare_copy; }

  // For a call that can stop at a whole step. It saves nothing.
  engine::Checkpointer& stopper(const runtime::Ranks& ranks);
  void stop_at_whole_step();
  void abandon() { is_abandoned_ = true; }

  std::string phase() const;
  void set_phase(std::string phase);

  std::atomic<Index> done = 0;  // steps, rows or drops

 private:
  OpenSession* open_ = nullptr;
  std::atomic<bool> is_abandoned_ = false;
  mutable std::mutex mutex_;  // guards the rest
  std::optional<engine::Checkpointer> stopper_;
  std::string phase_;
};

void bind_avalanches(py::module_& module);
void bind_percolation(py::module_& module);
void bind_rules(py::module_& module);
void bind_sandpile(py::module_& module);
void bind_wave(py::module_& module);

}  // namespace scree::python
