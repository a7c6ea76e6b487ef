#include "codelets/lattice/modular.hpp"

namespace scree::sandpile {
namespace {

using Residue = std::uint64_t;

struct Modulus {
  Residue times(Residue a, Residue b) const { return static_cast<__uint128_t>(a) * b % prime; }
  Residue minus(Residue a, Residue b) const { return a >= b ? a - b : a + prime - b; }
  Residue dot(const Residue* a, const Residue* b, Index count) const {
    __uint128_t sum = 0;
    for (Index i = 0; i < count; ++i) sum += static_cast<__uint128_t>(a[i]) * b[i];
    return sum % prime;
  }
  // By Fermat's little theorem.
  Residue inverse(Residue value) const {
    Residue power = 1;
    for (Residue exponent = prime - 2; exponent > 0; exponent /= 2, value = times(value, value)) {
      if (exponent % 2 == 1) power = times(power, value);
    }
    return power;
  }

  Residue prime;
};

}  // namespace

// The matrix is L D L', where L has ones on its diagonal.
Residue solve_modulo(const Skyline& matrix, std::span<Residue> values, Residue prime) {
  const Modulus modulo{prime};
  const Index size = std::ssize(matrix);
  const auto first_of = [&](Index row) { return row + 1 - std::ssize(matrix[row]); };
  std::vector<std::vector<Residue>> lower(size);
  std::vector<Residue> inverse_pivots(size);
  std::vector<Residue> scaled(size);  // the present row of L D
  Residue determinant = 1;
  for (Index row = 0; row < size; ++row) {
    const Index first = first_of(row);
    lower[row].resize(row + 1 - first);
    for (Index column = first; column <= row; ++column) {
      const Index from = std::max(first, first_of(column));
      const Residue entry = (prime + matrix[row][column - first]) % prime;
      scaled[column] = modulo.minus(
          entry, modulo.dot(&scaled[from], &lower[column][from - first_of(column)], column - from));
      lower[row][column - first] = modulo.times(scaled[column], inverse_pivots[column]);
    }
    if (scaled[row] == 0) return 0;
    determinant = modulo.times(determinant, scaled[row]);
    inverse_pivots[row] = modulo.inverse(scaled[row]);
    values[row] =
        modulo.minus(values[row] % prime, modulo.dot(lower[row].data(), &values[first], row - first));
  }
  for (Index row = 0; row < size; ++row)
    values[row] = modulo.times(modulo.times(values[row], inverse_pivots[row]), determinant);
  for (Index row = size - 1; row > 0; --row) {
    for (Index column = first_of(row); column < row; ++column)
      values[column] =
          modulo.minus(values[column], modulo.times(lower[row][column - first_of(row)], values[row]));
  }
  return determinant;
}

}  // namespace scree::sandpile
