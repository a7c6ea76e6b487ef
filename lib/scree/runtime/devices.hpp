// Which kinds of device there are, and which a session takes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scree/device/queue.hpp"

namespace scree::runtime {

struct Devices {
  bool cpu = false;
  bool opencl = false;
  bool cuda = false;
};

// Which of a session's workers may take a task.
enum class Placement { anywhere, cpu, accelerators };

// From a list such as "cpu,opencl". Throws InputError.
Devices devices_named(const std::string& list);
std::string names_of(Devices devices);

Devices built_in_devices();

// A line for each device.
std::string describe_devices();

// Exactly those asked for. Otherwise the CPUs and every GPU; or, for the accelerators alone, every GPU, or
// else an OpenCL device that is not one. Throws InputError if one is absent.
Devices choose_devices(std::optional<Devices> asked, bool accelerators_only);

// Loads the drivers, if the process's limits leave room for them. Throws std::runtime_error or
// std::bad_alloc.
std::vector<device::Listed> usable_opencl_devices();
bool has_opencl_gpu();

}  // namespace scree::runtime
