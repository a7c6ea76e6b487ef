// The interface to an OpenCL or CUDA device: one buffer in its memory, called the workspace, and a queue of
// operations that run in order.
#pragma once

#include <memory>
#include <span>
#include <stdexcept>
#include <string>

#include "scree/geometry/rect.hpp"

namespace scree::device {

inline constexpr Index kBlockThreads = 256;

// One kernel, which takes the workspace and a struct of parameters.
struct Program {
  const char* name = nullptr;
  const char* opencl_source = nullptr;
  const char* opencl_extension = nullptr;  // an extension that the kernel needs, or null
  const void* cuda_kernel = nullptr;       // null in a build without CUDA
  const Program* companion = nullptr;      // another kernel in the same source, prepared along with this one
};

// Cells in a device's memory.
struct View {
  void* memory = nullptr;  // a cl_mem or a CUDA address; null for the workspace
  Index offset = 0;        // bytes
  Extent extent;
  Index pitch = 0;  // cells
  Index cell_bytes = 1;

  View window(Rect rect) const {
    return {memory, offset + (rect.top * pitch + rect.left) * cell_bytes, rect.extent(), pitch, cell_bytes};
  }
};

// Host memory that `Queue::fetch` fills. Read it only after the queue has run that operation.
using Fetched = std::shared_ptr<const std::byte>;

// The device can't do this job. `what()` is one sentence.
class Unfit : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Offsets are bytes into the workspace. Failures throw std::runtime_error.
class Queue {
 public:
  virtual ~Queue() = default;

  virtual std::string name() const = 0;

  // Builds the program, and grows the workspace if it is smaller. Call this only while the queue is idle.
  // Throws Unfit.
  virtual void prepare(const Program& program, Index workspace_bytes) = 0;

  // These queue an operation and return without waiting for it.
  virtual void launch(const Program& program, Index blocks, std::span<const std::byte> parameters) = 0;
  virtual void copy(const View& from, const View& to) = 0;
  virtual void clear(Index offset, Index bytes) = 0;
  virtual Fetched fetch(Index offset, Index bytes) = 0;

  // `send` copies host memory into the workspace, and may block. `finish` waits for all queued operations.
  virtual void send(std::span<const std::byte> bytes, Index offset) = 0;
  virtual void finish() = 0;
};

// Describes a device of this machine, whether or not a session uses it.
struct Listed {
  std::string name;
  bool is_gpu = false;  // false for an OpenCL device that runs on the CPU
  bool is_nvidia = false;
};

}  // namespace scree::device
