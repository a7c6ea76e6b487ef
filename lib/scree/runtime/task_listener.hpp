// What hears of every task and every transfer, for traces and overlays.
#pragma once

#include <span>
#include <string_view>

#include "scree/geometry/rect.hpp"
#include "scree/io/task_details.hpp"

namespace scree::runtime {

struct WorkerName {
  std::string_view device;  // "cpu", "opencl0", "cuda0" or "openmp"
  Index number = 0;
};

// Times are those of Session::now.
struct TaskRecord {
  std::string_view kernel;
  WorkerName worker;
  double start = 0;
  double end = 0;
  Rect tile;  // empty if it has none
  Index round = -1;
  io::TaskDetails details = {};
  std::span<const Index> after = {};  // the ids of the tasks and receipts whose data it read
};

// From one memory of this rank to another. Its times are estimates, within those of the tasks round it.
struct CopyRecord {
  std::string_view from;  // "host", "cuda0" or "opencl0"
  std::string_view to;
  double start = 0;
  double end = 0;
  Index bytes = 0;
  Index round = -1;
};

struct TransferRecord {
  bool is_send = false;
  Index peer = 0;
  Index key = 0;  // the same for a send and its receipt
  double time = 0;
  Index bytes = 0;
  Index round = -1;
  Index id = 0;  // of the task whose data is sent, or of the receipt
};

// Called on many threads at once.
class TaskListener {
 public:
  virtual ~TaskListener() = default;
  virtual void task_ran(const TaskRecord& task) noexcept = 0;
  virtual void transferred(const TransferRecord& /*transfer*/) noexcept {}
  virtual void copied(const CopyRecord& /*copy*/) noexcept {}
};

}  // namespace scree::runtime
