// Philox, as the chains count it.
#pragma once

#include <Random123/philox.h>

#include <bit>

#include "codelets/avalanche/draws.hpp"

namespace scree::avalanche {

enum class Use : std::uint32_t { site, walk, topplings };

inline std::array<std::uint64_t, 2> random_words(Stream stream, Use use, std::uint64_t number) {
  const auto low = [](std::uint64_t word) { return static_cast<std::uint32_t>(word); };
  const philox4x32_ctr_t bits =
      philox4x32_R(10, {{low(number), low(number >> 32), stream.chain, static_cast<std::uint32_t>(use)}},
                   {{low(stream.seed), low(stream.seed >> 32)}});
  return {std::uint64_t{bits.v[0]} << 32 | bits.v[1], std::uint64_t{bits.v[2]} << 32 | bits.v[3]};
}

// Blackman and Vigna's xoroshiro128++, started by Philox, for the many draws of one avalanche or one tree.
class Draws {
 public:
  Draws(Stream stream, Use use, Index number) : state_(random_words(stream, use, number)) {}

  std::uint64_t word() {
    auto& [a, b] = state_;
    const std::uint64_t result = std::rotl(a + b, 17) + a;
    b ^= a;
    a = std::rotl(a, 49) ^ b ^ b << 21;
    b = std::rotl(b, 28);
    return result;
  }

  // From 0 up to `kCount`. A word serves for several, while 32 of its bits are left to keep them even.
  template <unsigned kCount>
  unsigned choice() {
    constexpr int kInWord = (std::has_single_bit(kCount) ? 64 : 32) / std::bit_width(kCount - 1);
    if (--choices_left_ < 0) {
      fraction_ = word();
      choices_left_ = kInWord - 1;
    }
    const __uint128_t scaled = static_cast<__uint128_t>(fraction_) * kCount;
    fraction_ = static_cast<std::uint64_t>(scaled);
    return static_cast<unsigned>(scaled >> 64);
  }

 private:
  std::array<std::uint64_t, 2> state_;
  std::uint64_t fraction_ = 0;
  int choices_left_ = 0;
};

}  // namespace scree::avalanche
