// Solves a symmetric system modulo a prime. Only the entries from each row's first to the diagonal are
// stored, since elimination fills in no others.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "scree/geometry/rect.hpp"

namespace scree::sandpile {

// So that a row's products add up within 128 bits.
inline constexpr int kPrimeBits = 57;
inline constexpr Index kMostUnknowns = Index{1} << (128 - 2 * kPrimeBits);

// For each row, its entries up to and including the diagonal's, without the zeros that come first.
using Skyline = std::vector<std::vector<std::int8_t>>;

// Returns the determinant, and multiplies `values` by the adjugate. Returns 0, and leaves them wrong, if the
// prime divides a leading minor.
std::uint64_t solve_modulo(const Skyline& matrix, std::span<std::uint64_t> values, std::uint64_t prime);

}  // namespace scree::sandpile
