// A Paje trace of all ranks, from StarPU's task profiling.
#pragma once

#include "scree/io/trace_log.hpp"
#include "scree/runtime/session.hpp"

namespace scree::runtime {

// Records from its making until it is written. Every rank must make the same calls.
class Trace : public TaskListener {
 public:
  // With a range of rounds, both ends included, tasks that belong to no round are left out.
  explicit Trace(Session& session, std::optional<std::pair<Index, Index>> rounds = {});
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  ~Trace() override;

  // The first rank writes it.
  void write(const std::filesystem::path& path);

  void task_ran(const TaskRecord& task) noexcept override;
  void transferred(const TransferRecord& transfer) noexcept override;
  void copied(const CopyRecord& copy) noexcept override;

 private:
  bool wants(Index round) const { return !rounds_ || (rounds_->first <= round && round <= rounds_->second); }
  void collect_on_first();

  Session& session_;
  const std::optional<std::pair<Index, Index>> rounds_;
  const double clock_offset_;  // to the first rank's clock
  io::TraceLog log_;
};

}  // namespace scree::runtime
