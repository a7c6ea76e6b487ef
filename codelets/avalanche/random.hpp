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

 private:
  std::array<std::uint64_t, 2> state_;
};

}  // namespace scree::avalanche
