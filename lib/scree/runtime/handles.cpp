// Memory as StarPU holds it.
#include <starpu.h>

#include <cerrno>

#include "scree/runtime/limits.hpp"
#include "scree/runtime/semaphore.hpp"
#include "scree/runtime/simulator.hpp"
#include "scree/runtime/tasks.hpp"

namespace scree::runtime {
namespace {

// For the simulator. Measured with StarPU 1.3.
constexpr double kRegisterSeconds = 3e-6;

bool is_valid_on(starpu_data_handle_t handle, unsigned node) {
  int is_valid = 0;
  starpu_data_query_status(handle, node, nullptr, &is_valid, nullptr);
  return is_valid != 0;
}

// StarPU's own blocking calls spin meanwhile, on a core that the device's worker may need.
void bring_home(starpu_data_handle_t handle) {
  if (starpu_memory_nodes_get_count() == 1) return;
  if (const Uncharged uncharged; is_valid_on(handle, STARPU_MAIN_RAM)) return;
  Semaphore arrived;
  {
    const Uncharged uncharged;
    starpu_data_acquire_cb(
        handle, STARPU_R,
        [](void* semaphore) {
          const Charged charged;
          static_cast<Semaphore*>(semaphore)->post();
        },
        &arrived);
  }
  while (!arrived.wait(1)) continue;
  const Uncharged uncharged;
  starpu_data_release(handle);
}

#ifdef SCREE_OPENCL
// StarPU copies a tile of a wider grid to an OpenCL device row by row. This does it in one call.
template <bool kToDevice>
int copy_in_one_call(void* from, unsigned from_node, void* to, unsigned to_node, cl_event* event) {
  const auto& source = *static_cast<starpu_matrix_interface*>(from);
  const auto& target = *static_cast<starpu_matrix_interface*>(to);
  const starpu_matrix_interface& host = kToDevice ? source : target;
  const starpu_matrix_interface& device = kToDevice ? target : source;
  const std::size_t row_bytes = host.nx * host.elemsize;
  if (host.ld == host.nx && device.ld == device.nx) {
    return starpu_opencl_copy_async_sync(source.dev_handle, source.offset, from_node, target.dev_handle,
                                         target.offset, to_node, row_bytes * host.ny, event);
  }
  cl_command_queue queue = nullptr;
  starpu_opencl_get_current_queue(&queue);
  const std::array<std::size_t, 3> in_device{device.offset, 0, 0};
  const std::array<std::size_t, 3> in_host{};
  const std::array<std::size_t, 3> region{row_bytes, host.ny, 1};
  const auto enqueue = [&](auto copy) {
    // NOLINTBEGIN(performance-no-int-to-ptr): StarPU holds addresses as integers
    return copy(queue, reinterpret_cast<cl_mem>(device.dev_handle), event == nullptr ? CL_TRUE : CL_FALSE,
                in_device.data(), in_host.data(), region.data(), device.ld * device.elemsize, 0,
                host.ld * host.elemsize, 0, reinterpret_cast<void*>(host.ptr), 0, nullptr, event);
    // NOLINTEND(performance-no-int-to-ptr)
  };
  const cl_int status = kToDevice ? enqueue(clEnqueueWriteBufferRect) : enqueue(clEnqueueReadBufferRect);
  if (status != CL_SUCCESS) STARPU_OPENCL_REPORT_ERROR(status);
  clFlush(queue);
  return event == nullptr ? 0 : -EAGAIN;
}
#endif

starpu_data_interface_ops* matrix_operations() {
#ifdef SCREE_OPENCL
  static starpu_data_copy_methods methods = *starpu_interface_matrix_ops.copy_methods;
  static starpu_data_interface_ops operations = [] {
    methods.ram_to_opencl_async = [](void* from, unsigned source, void* to, unsigned target,
                                     cl_event* event) {
      const auto& matrix = *static_cast<starpu_matrix_interface*>(from);
      starpu_interface_data_copy(source, target, std::size_t{matrix.nx} * matrix.ny * matrix.elemsize);
      return copy_in_one_call<true>(from, source, to, target, event);
    };
    methods.opencl_to_ram_async = [](void* from, unsigned source, void* to, unsigned target,
                                     cl_event* event) {
      const auto& matrix = *static_cast<starpu_matrix_interface*>(from);
      starpu_interface_data_copy(source, target, std::size_t{matrix.nx} * matrix.ny * matrix.elemsize);
      return copy_in_one_call<false>(from, source, to, target, event);
    };
    starpu_data_interface_ops own = starpu_interface_matrix_ops;
    own.copy_methods = &methods;
    return own;
  }();
  return &operations;
#else
  return &starpu_interface_matrix_ops;
#endif
}

}  // namespace

Handle::Handle(RawView cells) : home_(cells) {
  if (std::max(cells.pitch(), cells.height()) > Index{UINT32_MAX}) {
    throw std::length_error("StarPU can't hold a grid with a side of 2^32 cells or more.");
  }
}

Handle::Handle(RawView cells, const Label& label) : Handle(cells) { label_ = label; }

void* Handle::get() const {
  if (handle_ || home_.bounds().empty()) return handle_.get();
  require_headroom();
  history_ = std::make_unique<History>();
  starpu_matrix_interface matrix{};
  matrix.id = STARPU_MATRIX_INTERFACE_ID;
  matrix.ptr = matrix.dev_handle = reinterpret_cast<std::uintptr_t>(home_.row(0));
  matrix.ld = home_.pitch();
  matrix.nx = home_.width();
  matrix.ny = home_.height();
  matrix.elemsize = home_.cell_bytes();
  matrix.allocsize = home_.row_bytes() * home_.height();
  charge(kRegisterSeconds);
  const Uncharged uncharged;
  starpu_data_handle_t handle = nullptr;
  starpu_data_register(&handle, STARPU_MAIN_RAM, &matrix, matrix_operations());
  handle_.reset(handle);
  if (label_.name != nullptr) {
    starpu_data_set_name(handle, label_.name);
    starpu_data_set_coordinates(handle, 2, static_cast<int>(label_.column), static_cast<int>(label_.row));
  }
  return handle;
}

void Handle::fetch_home() const {
  if (!handle_ || starpu_memory_nodes_get_count() == 1) return;
  const Uncharged uncharged;
  starpu_data_fetch_on_node(static_cast<starpu_data_handle_t>(handle_.get()), STARPU_MAIN_RAM, 1);
}

void Handle::copy_home() const {
  if (handle_) bring_home(static_cast<starpu_data_handle_t>(handle_.get()));
}

std::optional<Index> Handle::worker_with_newer_copy() const {
  const Uncharged uncharged;
  auto* handle = static_cast<starpu_data_handle_t>(handle_.get());
  if (handle == nullptr || is_valid_on(handle, STARPU_MAIN_RAM)) return std::nullopt;
  for (unsigned worker = 0; worker < starpu_worker_get_count(); ++worker) {
    if (is_valid_on(handle, starpu_worker_get_memory_node(worker))) return worker;
  }
  return std::nullopt;
}

void Handle::Unregister::operator()(void* handle) const {
  bring_home(static_cast<starpu_data_handle_t>(handle));
  charge(kRegisterSeconds);
  const Uncharged uncharged;
  starpu_data_unregister(static_cast<starpu_data_handle_t>(handle));
}

Pinned::Pinned(std::span<std::byte> memory) {
  if (!is_simulated() && starpu_cuda_worker_get_count() > 0 &&
      starpu_memory_pin(memory.data(), memory.size()) == 0)
    memory_ = memory;
}

Pinned::~Pinned() {
  if (!memory_.empty()) starpu_memory_unpin(memory_.data(), memory_.size());
}

}  // namespace scree::runtime
