// What the listeners are told of tasks and of the copies that they cause.
//
// StarPU reports no single copy, so each handle's history follows which memories hold its cells.
#include "scree/runtime/codelet.hpp"
#include "scree/runtime/simulator.hpp"

namespace scree::runtime {
namespace {

double seconds_of(timespec time) { return starpu_timing_timespec_to_us(&time) / 1e6; }

// Notes that the memory has the handle's cells. Returns the copy that brought them, if it had not.
std::optional<CopyRecord> note_read(const Handle& handle, unsigned memory, const Session& session) {
  Handle::History& history = handle.history();
  const std::uint64_t bit = std::uint64_t{1} << memory % 64;
  if ((history.memories.fetch_or(bit) & bit) != 0) return std::nullopt;
  const unsigned source = (history.memories & 1) != 0 && memory != 0 ? 0 : history.written_in.load();
  const Index bytes = handle.home().row_bytes() * handle.home().height();
  return CopyRecord{session.memory_name(source), session.memory_name(memory), 0,
                    starpu_transfer_predict(source, memory, bytes) / 1e6, bytes};
}

void note_written(const Handle& handle, unsigned memory) {
  handle.history().memories = std::uint64_t{1} << memory % 64;
  handle.history().written_in = memory;
}

}  // namespace

void Submitted::note_submitted() {
  id = group->session_.effort().next_id++;
  for (const auto& [handle, mode] : task.accesses) {
    std::atomic<Index>& writer = handle->history().writer;
    if (mode != Mode::write && writer > 0 && std::find(after.begin(), after.end(), writer) == after.end())
      after.push_back(writer);
    if (mode != Mode::read) writer = id;
  }
}

void Submitted::note_started() {
  const Session& session = group->session_;
  if (session.listeners().empty()) return;
  if (starpu_task* raw = starpu_task_get_current(); raw != nullptr && !(raw->predicted > 0)) {
    const Uncharged uncharged;
    const double length = starpu_task_expected_length(
        raw, starpu_worker_get_perf_archtype(static_cast<int>(first_worker), raw->sched_ctx), 0);
    if (length > 0) expected = length / 1e6;
  }
  if (!session.has_accelerators()) return;
  const unsigned memory = session.memory_of(first_worker);
  for (const auto& [handle, mode] : task.accesses) {
    if (const auto copy = mode != Mode::write ? note_read(*handle, memory, session) : std::nullopt)
      copies.push_back(*copy);
    if (mode != Mode::read) note_written(*handle, memory);
  }
}

void Submitted::report() const noexcept {
  const starpu_task& raw = *starpu_task_get_current();
  const starpu_profiling_task_info* profile = raw.profiling_info;
  if (profile == nullptr) return;
  const Session& session = group->session_;
  const double start = seconds_of(profile->start_time);
  const double ready = seconds_of(profile->push_start_time);
  const double taken = seconds_of(profile->pop_end_time);
  const TaskRecord record{codelet->name(),
                          session.worker_name(first_worker),
                          start,
                          seconds_of(profile->end_time),
                          task.tile,
                          task.round,
                          {.id = id,
                           .phase = group->phase_,
                           .level = session.effort().level,
                           .grid = task.grid,
                           .priority = raw.priority,
                           .work = task.work,
                           .ready = std::min(start, ready > 0 ? ready : start),
                           .taken = std::min(start, taken > 0 ? taken : start),
                           .predicted = raw.predicted > 0 ? raw.predicted / 1e6 : expected},
                          after};
  for (TaskListener* listener : session.listeners()) {
    listener->task_ran(record);
    // A copy can begin once the task is ready, and has ended by its start.
    for (CopyRecord copy : copies) {
      copy.start = record.details.ready;
      copy.end = std::min(start, copy.start + copy.end);
      copy.round = task.round;
      listener->copied(copy);
    }
  }
}

void TaskGroup::note_at_home(const Handle& handle, Mode mode, double since) const {
  if (session_.listeners().empty() || !session_.has_accelerators() || !handle.is_registered()) return;
  if (mode == Mode::write) return note_written(handle, 0);
  if (auto copy = note_read(handle, 0, session_)) {
    copy->start = std::max(since, Session::now() - copy->end);
    copy->end = Session::now();
    for (TaskListener* listener : session_.listeners()) listener->copied(*copy);
  }
  if (mode == Mode::read_write) note_written(handle, 0);
}

}  // namespace scree::runtime
