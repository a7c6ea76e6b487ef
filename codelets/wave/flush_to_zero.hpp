#pragma once

#include <cstdint>

#if defined(__SSE2__)
#include <xmmintrin.h>
#endif

namespace scree::wave {

// While it lives, this thread rounds to nearest and treats subnormals as zeros. A wave's faint front is full
// of them, and some processors take a hundred times as long over one.
class FlushToZero {
 public:
  FlushToZero() { write(kMode); }
  FlushToZero(const FlushToZero&) = delete;
  FlushToZero& operator=(const FlushToZero&) = delete;
  ~FlushToZero() { write(saved_); }

 private:
#if defined(__SSE2__)
  static constexpr std::uint64_t kMode = 0x9fc0;  // flush results and operands, trap nothing
  static std::uint64_t read() { return _mm_getcsr(); }
  static void write(std::uint64_t mode) { _mm_setcsr(mode); }
#elif defined(__aarch64__)
  static constexpr std::uint64_t kMode = 1 << 24;
  static std::uint64_t read() {
    std::uint64_t mode = 0;
    asm volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
  }
  static void write(std::uint64_t mode) { asm volatile("msr fpcr, %0" : : "r"(mode) : "memory"); }
#else
  // Elsewhere every worker keeps its subnormals.
  static constexpr std::uint64_t kMode = 0;
  static std::uint64_t read() { return 0; }
  static void write(std::uint64_t /*mode*/) {}
#endif

  std::uint64_t saved_ = read();
};

}  // namespace scree::wave
