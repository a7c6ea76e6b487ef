#include "scree/device/opencl.hpp"

#ifdef SCREE_OPENCL
#include <CL/cl.h>
#include <fmt/format.h>

#include <array>
#include <map>

namespace scree::device {
namespace {

template <class Handle, cl_int (*Release)(Handle)>
struct Releaser {
  void operator()(Handle handle) const { Release(handle); }
};
template <class Handle, cl_int (*Release)(Handle)>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Handle, Release>>;

// `query(size, text, &needed)` is one of OpenCL's ways to ask for a string.
template <class Query>
std::string text_from(const Query& query) {
  std::size_t size = 0;
  if (query(0, nullptr, &size) != CL_SUCCESS) return {};
  std::vector<char> text(size + 1);
  query(size, text.data(), nullptr);
  return text.data();
}

std::string text_about(cl_device_id device, cl_device_info what) {
  return text_from([&](std::size_t size, char* text, std::size_t* needed) {
    return clGetDeviceInfo(device, what, size, text, needed);
  });
}

cl_ulong number_about(cl_device_id device, cl_device_info what) {
  cl_ulong number = 0;
  clGetDeviceInfo(device, what, sizeof(number), &number, nullptr);
  return number;
}

std::string first_error_in(const std::string& log) {
  const std::size_t error = log.find("error");
  const std::size_t start = error == std::string::npos ? 0 : log.rfind('\n', error) + 1;
  return log.substr(start, log.find('\n', start) - start);
}

class OpenClQueue : public Queue {
 public:
  OpenClQueue(cl_context context, cl_device_id device, std::function<void*()> current)
      : context_(context), device_(device), current_(std::move(current)) {}

  std::string name() const override {
    return fmt::format("OpenCL device '{}'", text_about(device_, CL_DEVICE_NAME));
  }

  void prepare(const Program& program, Index workspace_bytes) override {
    if (!kernels_.contains(&program)) {
      const Built built = build(program);
      if (program.companion != nullptr) kernels_[program.companion] = kernel_in(built, *program.companion);
      kernels_.emplace(&program, kernel_in(built, program));
    }
    if (workspace_bytes <= workspace_bytes_) return;
    workspace_.reset();
    workspace_bytes_ = 0;
    if (static_cast<cl_ulong>(workspace_bytes) <= number_about(device_, CL_DEVICE_MAX_MEM_ALLOC_SIZE)) {
      workspace_.reset(clCreateBuffer(context_, CL_MEM_READ_WRITE, workspace_bytes, nullptr, nullptr));
    }
    if (!workspace_)
      throw Unfit(
          fmt::format("A tile needs {} MiB in one piece, which is too much for the {}; use smaller tiles.",
                      workspace_bytes >> 20, name()));
    workspace_bytes_ = workspace_bytes;
  }

  void launch(const Program& program, Index blocks, std::span<const std::byte> parameters) override {
    cl_kernel kernel = kernels_.at(&program).get();
    cl_mem workspace = workspace_.get();
    const std::size_t local = kBlockThreads;
    const std::size_t global = blocks * local;
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &workspace));
    check(clSetKernelArg(kernel, 1, parameters.size(), parameters.data()));
    check(clEnqueueNDRangeKernel(queue(), kernel, 1, nullptr, &global, &local, 0, nullptr, nullptr));
  }

  void copy(const View& from, const View& to) override {
    using Triple = std::array<std::size_t, 3>;
    const auto triple = [](Index bytes, Index rows, Index slices) {
      return Triple{static_cast<std::size_t>(bytes), static_cast<std::size_t>(rows),
                    static_cast<std::size_t>(slices)};
    };
    const auto memory = [this](const View& view) {
      return view.memory != nullptr ? static_cast<cl_mem>(view.memory) : workspace_.get();
    };
    if (from.pitch == from.extent.width && to.pitch == from.extent.width) {
      check(clEnqueueCopyBuffer(queue(), memory(from), memory(to), from.offset, to.offset,
                                from.extent.cells() * from.cell_bytes, 0, nullptr, nullptr));
      return;
    }
    check(clEnqueueCopyBufferRect(
        queue(), memory(from), memory(to), triple(from.offset, 0, 0).data(), triple(to.offset, 0, 0).data(),
        triple(from.extent.width * from.cell_bytes, from.extent.height, 1).data(),
        from.pitch * from.cell_bytes, 0, to.pitch * to.cell_bytes, 0, 0, nullptr, nullptr));
  }

  void clear(Index offset, Index bytes) override {
    const cl_uchar zero = 0;
    check(clEnqueueFillBuffer(queue(), workspace_.get(), &zero, sizeof(zero), offset, bytes, 0, nullptr,
                              nullptr));
  }

  Fetched fetch(Index offset, Index bytes) override {
    const auto host = std::make_shared<std::vector<std::byte>>(bytes);
    check(clEnqueueReadBuffer(queue(), workspace_.get(), CL_FALSE, offset, bytes, host->data(), 0, nullptr,
                              nullptr));
    return {host, host->data()};
  }

  void send(std::span<const std::byte> bytes, Index offset) override {
    check(clEnqueueWriteBuffer(queue(), workspace_.get(), CL_TRUE, offset, bytes.size(), bytes.data(), 0,
                               nullptr, nullptr));
  }

  void finish() override { check(clFinish(queue())); }

 private:
  using Built = Owned<cl_program, clReleaseProgram>;
  using Kernel = Owned<cl_kernel, clReleaseKernel>;

  cl_command_queue queue() const { return static_cast<cl_command_queue>(current_()); }

  void check(cl_int status) const {
    if (status != CL_SUCCESS)
      throw std::runtime_error(fmt::format("The {} failed with error {}.", name(), status));
  }

  Built build(const Program& program) const {
    if (program.opencl_extension != nullptr &&
        text_about(device_, CL_DEVICE_EXTENSIONS).find(program.opencl_extension) == std::string::npos) {
      const bool doubles = std::string_view(program.opencl_extension) == "cl_khr_fp64";
      throw Unfit(fmt::format("The {} has no {}, which the kernel {} needs.", name(),
                              doubles ? "double precision" : program.opencl_extension, program.name));
    }
    const char* source = program.opencl_source;
    cl_int status = CL_SUCCESS;
    Built built(clCreateProgramWithSource(context_, 1, &source, nullptr, &status));
    check(status);
    if (clBuildProgram(built.get(), 1, &device_, "-cl-std=CL1.2 -w", nullptr, nullptr) != CL_SUCCESS) {
      const std::string log = text_from([&](std::size_t size, char* text, std::size_t* needed) {
        return clGetProgramBuildInfo(built.get(), device_, CL_PROGRAM_BUILD_LOG, size, text, needed);
      });
      throw Unfit(fmt::format("The kernel {} does not build for the {}: {}.", program.name, name(),
                              first_error_in(log)));
    }
    return built;
  }

  Kernel kernel_in(const Built& built, const Program& program) const {
    cl_int status = CL_SUCCESS;
    Kernel kernel(clCreateKernel(built.get(), program.name, &status));
    check(status);
    std::size_t threads = 0;
    check(clGetKernelWorkGroupInfo(kernel.get(), device_, CL_KERNEL_WORK_GROUP_SIZE, sizeof(threads),
                                   &threads, nullptr));
    if (threads < kBlockThreads)
      throw Unfit(fmt::format("The {} runs {} threads in a group, but the kernel {} needs {}.", name(),
                              threads, program.name, kBlockThreads));
    return kernel;
  }

  cl_context context_;
  cl_device_id device_;
  std::function<void*()> current_;
  std::map<const Program*, Kernel> kernels_;
  Owned<cl_mem, clReleaseMemObject> workspace_;
  Index workspace_bytes_ = 0;
};

}  // namespace

std::vector<Listed> opencl_devices() {
  constexpr cl_uint kMost = 64;
  std::array<cl_platform_id, kMost> platforms{};
  cl_uint platform_count = 0;
  if (clGetPlatformIDs(kMost, platforms.data(), &platform_count) != CL_SUCCESS) return {};
  std::vector<Listed> listed;
  for (cl_platform_id platform : std::span(platforms.data(), std::min(kMost, platform_count))) {
    std::array<cl_device_id, kMost> devices{};
    cl_uint count = 0;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, kMost, devices.data(), &count) != CL_SUCCESS) continue;
    for (cl_device_id device : std::span(devices.data(), std::min(kMost, count))) {
      listed.push_back(
          {text_about(device, CL_DEVICE_NAME),
           (number_about(device, CL_DEVICE_TYPE) & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR)) != 0,
           text_about(device, CL_DEVICE_VENDOR).starts_with("NVIDIA")});
    }
  }
  return listed;
}

std::unique_ptr<Queue> make_opencl_queue(void* context, void* device, std::function<void*()> current) {
  return std::make_unique<OpenClQueue>(static_cast<cl_context>(context), static_cast<cl_device_id>(device),
                                       std::move(current));
}

}  // namespace scree::device

#else

std::vector<scree::device::Listed> scree::device::opencl_devices() { return {}; }

#endif
