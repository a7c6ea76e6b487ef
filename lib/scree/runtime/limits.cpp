#include "scree/runtime/limits.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "scree/runtime/stopwatch.hpp"

namespace scree::runtime {

void require_threads(Index count, Index headroom) {
  std::vector<long> ids(count);
  std::vector<std::thread> threads;
  threads.reserve(count);
  std::mutex gate;
  bool has_room = false;
  try {
    const std::lock_guard closed(gate);
    for (long& id : ids) {
      threads.emplace_back([&] {
        id = syscall(SYS_gettid);
        const std::lock_guard passing(gate);
      });
    }
    if (headroom > 0) require_headroom(headroom);
    has_room = true;
  } catch (const std::exception&) {  // thrown again below, once the threads have ended
  }
  for (std::thread& thread : threads) thread.join();
  if (std::ssize(threads) < count) {
    throw std::runtime_error(
        fmt::format("This run needs {} more thread{}, but only {} can start; use fewer workers, or raise the "
                    "limits on processes and memory (ulimit -u, -v).",
                    count, count == 1 ? "" : "s", threads.size()));
  }
  if (!has_room) throw std::bad_alloc();
  // A thread counts against the limit for a moment after it is joined.
  const Stopwatch waited;
  for (const long id : ids) {
    while (syscall(SYS_tgkill, getpid(), id, 0) == 0 && waited.seconds() < 0.1) std::this_thread::yield();
  }
}

bool address_space_is_limited() {
  static const bool limited = [] {
    rlimit space{};
    rlimit data{};
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_DATA, &data);
    return space.rlim_cur != RLIM_INFINITY || data.rlim_cur != RLIM_INFINITY;
  }();
  return limited;
}

void require_headroom(Index bytes) {
  if (!address_space_is_limited()) return;
  void* trial =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (trial == MAP_FAILED) throw std::bad_alloc();
  munmap(trial, bytes);
}

}  // namespace scree::runtime
