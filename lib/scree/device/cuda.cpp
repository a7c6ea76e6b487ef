// Uses nothing but CUDA's own runtime, so that nvcc alone can build it.
#include "scree/device/cuda.hpp"

#ifdef SCREE_CUDA
#include <cuda_runtime_api.h>

#include <array>
#include <bit>
#include <map>
#include <mutex>

namespace scree::device {
namespace {

std::string name_of(int device) {
  cudaDeviceProp properties{};
  return cudaGetDeviceProperties(&properties, device) == cudaSuccess ? properties.name : "unknown";
}

// Reuses blocks of pinned host memory. A copy to the host is asynchronous only into such memory, and
// allocating it for every copy would be too slow.
class PinnedPool {
 public:
  PinnedPool() = default;
  PinnedPool(const PinnedPool&) = delete;
  PinnedPool& operator=(const PinnedPool&) = delete;
  ~PinnedPool() {
    for (const auto& [bytes, block] : spare_) cudaFreeHost(block);
  }

  // Returns a block of at least `least` bytes, or null if there is no memory. The pool must outlive the
  // block.
  std::shared_ptr<std::byte> lend(Index least) {
    const std::size_t bytes = std::bit_ceil<std::size_t>(least);
    void* block = nullptr;
    {
      const std::lock_guard lock(mutex_);
      if (auto node = spare_.extract(bytes)) block = node.mapped();
    }
    if (block == nullptr && cudaMallocHost(&block, bytes) != cudaSuccess) return nullptr;
    return {static_cast<std::byte*>(block), [this, bytes](std::byte* used) {
              const std::lock_guard lock(mutex_);
              spare_.emplace(bytes, used);
            }};
  }

 private:
  std::mutex mutex_;
  std::multimap<std::size_t, void*> spare_;
};

class CudaQueue : public Queue {
 public:
  CudaQueue(int device, std::function<void*()> current) : device_(device), current_(std::move(current)) {}

  std::string name() const override { return "CUDA device '" + name_of(device_) + "'"; }

  void prepare(const Program& program, Index workspace_bytes) override {
    check(cudaSetDevice(device_));
    cudaFuncAttributes attributes{};
    if (const cudaError_t status = cudaFuncGetAttributes(&attributes, program.cuda_kernel);
        status != cudaSuccess) {
      cudaGetLastError();
      throw Unfit("The kernel " + std::string(program.name) + " does not load on the " + name() + ": " +
                  cudaGetErrorString(status) + ".");
    }
    if (workspace_bytes <= workspace_bytes_) return;
    workspace_.reset();
    workspace_bytes_ = 0;
    void* memory = nullptr;
    if (cudaMalloc(&memory, workspace_bytes) != cudaSuccess) {
      cudaGetLastError();
      throw Unfit("A tile needs " + std::to_string(workspace_bytes >> 20) +
                  " MiB, which is too much for the " + name() + "; use smaller tiles.");
    }
    workspace_.reset(memory);
    workspace_bytes_ = workspace_bytes;
  }

  void launch(const Program& program, Index blocks, std::span<const std::byte> parameters) override {
    void* workspace = workspace_.get();
    std::array<void*, 2> arguments{&workspace, const_cast<std::byte*>(parameters.data())};
    check(cudaLaunchKernel(program.cuda_kernel, dim3(blocks), dim3(kBlockThreads), arguments.data(), 0,
                           stream()));
  }

  void copy(const View& from, const View& to) override {
    check(cudaMemcpy2DAsync(at(to.offset, to.memory), to.pitch * to.cell_bytes, at(from.offset, from.memory),
                            from.pitch * from.cell_bytes, from.extent.width * from.cell_bytes,
                            from.extent.height, cudaMemcpyDeviceToDevice, stream()));
  }

  void clear(Index offset, Index bytes) override { check(cudaMemsetAsync(at(offset), 0, bytes, stream())); }

  Fetched fetch(Index offset, Index bytes) override {
    std::shared_ptr<std::byte> host = pinned_.lend(bytes);
    if (!host) throw std::bad_alloc();
    check(cudaMemcpyAsync(host.get(), at(offset), bytes, cudaMemcpyDeviceToHost, stream()));
    return host;
  }

  // `bytes` may be freed after the call, since CUDA copies pageable memory to a buffer before it returns.
  void send(std::span<const std::byte> bytes, Index offset) override {
    check(cudaMemcpyAsync(at(offset), bytes.data(), bytes.size(), cudaMemcpyHostToDevice, stream()));
  }

  void finish() override { check(cudaStreamSynchronize(stream())); }

 private:
  cudaStream_t stream() const { return static_cast<cudaStream_t>(current_()); }

  std::byte* at(Index offset, void* memory = nullptr) const {
    return static_cast<std::byte*>(memory != nullptr ? memory : workspace_.get()) + offset;
  }

  void check(cudaError_t status) const {
    if (status != cudaSuccess)
      throw std::runtime_error("The " + name() + " failed: " + cudaGetErrorString(status) + ".");
  }

  int device_;
  std::function<void*()> current_;
  std::unique_ptr<void, cudaError_t (*)(void*)> workspace_{nullptr, cudaFree};
  Index workspace_bytes_ = 0;
  PinnedPool pinned_;
};

}  // namespace

std::vector<Listed> cuda_devices() {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess) return {};
  std::vector<Listed> listed;
  listed.reserve(count);
  for (int device = 0; device < count; ++device) listed.push_back({name_of(device), true, true});
  return listed;
}

std::unique_ptr<Queue> make_cuda_queue(int device, std::function<void*()> current) {
  return std::make_unique<CudaQueue>(device, std::move(current));
}

}  // namespace scree::device

#else

std::vector<scree::device::Listed> scree::device::cuda_devices() { return {}; }

#endif
