// For LD_PRELOAD: gives every OpenCL device a name of 64 characters, and with AS_GPU makes it a GPU.
#include <dlfcn.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string>

namespace {

constexpr std::uint32_t kDeviceType = 0x1000;
constexpr std::uint32_t kDeviceName = 0x102B;
constexpr std::uint64_t kCpu = 2;
constexpr std::uint64_t kGpu = 4;
constexpr int kInvalidValue = -30;

bool acts_as_gpu() { return std::getenv("AS_GPU") != nullptr; }

}  // namespace

// Declared here, so that it builds without OpenCL's headers.
extern "C" int clGetDeviceInfo(void* device, std::uint32_t what, std::size_t size, void* value,
                               std::size_t* needed) {
  if (what != kDeviceName) {
    const auto real = reinterpret_cast<decltype(&clGetDeviceInfo)>(dlsym(RTLD_NEXT, "clGetDeviceInfo"));
    const int status = real(device, what, size, value, needed);
    if (what == kDeviceType && value != nullptr && acts_as_gpu()) std::memcpy(value, &kGpu, sizeof(kGpu));
    return status;
  }
  const std::string name(64, 'x');
  if (needed != nullptr) *needed = name.size() + 1;
  if (value != nullptr && size <= name.size()) return kInvalidValue;
  if (value != nullptr) std::memcpy(value, name.c_str(), name.size() + 1);
  return 0;
}

extern "C" int clGetDeviceIDs(void* platform, std::uint64_t types, std::uint32_t room, void** devices,
                              std::uint32_t* count) {
  const auto real = reinterpret_cast<decltype(&clGetDeviceIDs)>(dlsym(RTLD_NEXT, "clGetDeviceIDs"));
  if (acts_as_gpu()) types = (types & kGpu) != 0 ? kCpu : kGpu;
  return real(platform, types, room, devices, count);
}
