#pragma once

#include <cstdint>

#if defined(__SSE2__)
#include <xmmintrin.h>
#endif

namespace scree::wave {

// While this object lives, the thread rounds to nearest and treats subnormal numbers as zeros. They are
// common ahead of a wave, where heights are tiny, and some processors take a hundred times as long over one.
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
  // On other processors this class does nothing, and subnormals are kept.
  static constexpr std::uint64_t kMode = 0;
  static std::uint64_t read() { return 0; }
  static void write(std::uint64_t /*mode*/) {}
#endif

  std::uint64_t saved_ = read();
};

}  // namespace scree::wave
