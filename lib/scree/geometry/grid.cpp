#include "scree/geometry/grid.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <new>

namespace scree {
namespace {

constexpr Index kCacheLine = 64;
constexpr Index kHugePage = Index{2} << 20;

}  // namespace

Buffer::Buffer(Index bytes) : data_(nullptr, {0}) {
  if (bytes == 0) return;
  if (bytes < kHugePage / 2) {
    data_.reset(static_cast<std::byte*>(std::aligned_alloc(kCacheLine, round_up(bytes, kCacheLine))));
    if (!data_) throw std::bad_alloc();
    std::memset(data_.get(), 0, bytes);
    return;
  }

  // Huge pages spare page faults and cache conflicts, but only on their own boundaries.
  const Index length = round_up(bytes, kHugePage);
  void* mapped = mmap(nullptr, length + kHugePage, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  const auto address = reinterpret_cast<std::intptr_t>(mapped);
  const Index skipped = round_up(address, kHugePage) - address;
  std::byte* aligned = static_cast<std::byte*>(mapped) + skipped;
  if (skipped > 0) munmap(mapped, skipped);
  munmap(aligned + length, kHugePage - skipped);
#ifdef MADV_HUGEPAGE
  madvise(aligned, length, MADV_HUGEPAGE);
#endif
  data_ = {aligned, Release{static_cast<std::size_t>(length)}};
}

void Buffer::Release::operator()(std::byte* data) const {
  if (mapped_bytes == 0) {
    std::free(data);
  } else {
    munmap(data, mapped_bytes);
  }
}

}  // namespace scree
