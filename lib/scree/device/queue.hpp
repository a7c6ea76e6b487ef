// An accelerator, as kernels' launchers see it: a workspace in its memory, and work that is done in order.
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
  const char* opencl_extension = nullptr;  // that it needs, if any
  const void* cuda_kernel = nullptr;       // null in a build without CUDA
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

// Bytes on their way to the host. They are there once the queue has come that far.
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

  // While the queue is idle: builds the program, and grows the workspace. Throws Unfit.
  virtual void prepare(const Program& program, Index workspace_bytes) = 0;

  // These return at once.
  virtual void launch(const Program& program, Index blocks, std::span<const std::byte> parameters) = 0;
  virtual void copy(const View& from, const View& to) = 0;
  virtual void clear(Index offset, Index bytes) = 0;
  virtual Fetched fetch(Index offset, Index bytes) = 0;

  // May wait.
  virtual void send(std::span<const std::byte> bytes, Index offset) = 0;
  virtual void finish() = 0;
};

// A device that is there, whether or not a session uses it.
struct Listed {
  std::string name;
  bool is_gpu = false;  // and not a CPU that stands in for one
  bool is_nvidia = false;
};

}  // namespace scree::device
