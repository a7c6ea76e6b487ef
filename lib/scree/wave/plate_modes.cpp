#include "scree/wave/plate_modes.hpp"

#include <Eigen/Eigenvalues>
#include <numbers>

namespace scree::wave {
namespace {

using Matrix = Eigen::MatrixXd;

constexpr Index kBeams = 12;  // of each parity

// The modes of a beam, orthonormal, with the integrals of the products of their derivatives.
struct Beams {
  Matrix slopes;      // f' g'
  Matrix curvatures;  // f'' g''
  Matrix mixed;       // f'' g
};

// A function is a column of coefficients of the Legendre polynomials.
Beams beams_of(Index length, Edges edges, Index parity) {
  constexpr Index kDegrees = 2 * kBeams + 4;
  Matrix derivative = Matrix::Zero(kDegrees, kDegrees);
  Matrix norms = derivative;
  for (Index degree = 0; degree < kDegrees; ++degree) {
    const auto odd = static_cast<double>(2 * degree + 1);
    norms(degree, degree) = 1 / odd;
    for (Index higher = degree + 1; higher < kDegrees; higher += 2) derivative(degree, higher) = odd;
  }
  Matrix basis = Matrix::Zero(kDegrees, kBeams);
  for (Index beam = 0; beam < kBeams; ++beam) {
    const Index degree = 2 * beam + parity;
    basis(degree, beam) = 1;
    if (edges == Edges::free) continue;
    // These make the height and the slope zero at both ends.
    const auto twice = static_cast<double>(2 * degree);
    basis(degree + 2, beam) = -2 * (twice + 5) / (twice + 7);
    basis(degree + 4, beam) = (twice + 3) / (twice + 7);
  }
  const auto product = [&](const Matrix& f, const Matrix& g) -> Matrix { return f.transpose() * norms * g; };
  const auto derived = [&](const Matrix& f) -> Matrix {
    return derivative * f * (2 / static_cast<double>(length));
  };
  const Matrix bent = derived(derived(basis));
  const Matrix modes =
      basis * Eigen::GeneralizedSelfAdjointEigenSolver<Matrix>(product(bent, bent), product(basis, basis))
                  .eigenvectors();
  const Matrix slope = derived(modes);
  const Matrix curvature = derived(slope);
  return {product(slope, slope), product(curvature, curvature), product(curvature, modes)};
}

// In the basis of products of beams' modes.
Matrix stiffness_of(const Beams& down, const Beams& across, double poisson) {
  const Matrix same = Matrix::Identity(kBeams, kBeams);
  Matrix stiffness(kBeams * kBeams, kBeams * kBeams);
  for (Index i = 0; i < kBeams; ++i) {
    for (Index j = 0; j < kBeams; ++j) {
      stiffness.block(i * kBeams, j * kBeams, kBeams, kBeams) =
          down.curvatures(i, j) * same + same(i, j) * across.curvatures +
          poisson * (down.mixed(i, j) * across.mixed.transpose() + down.mixed(j, i) * across.mixed) +
          2 * (1 - poisson) * down.slopes(i, j) * across.slopes;
    }
  }
  return stiffness;
}

}  // namespace

std::vector<PlateMode> plate_modes(Extent intervals, Edges edges, double poisson) {
  const double largest =
      kBeams * std::numbers::pi / static_cast<double>(std::max(intervals.width, intervals.height));
  const Index first = edges == Edges::free ? 0 : 1;
  std::vector<PlateMode> modes;
  // Modes that are even and odd about a middle line don't mix.
  for (const auto& [down, across] : {std::pair{0, 0}, {0, 1}, {1, 0}, {1, 1}}) {
    const Eigen::SelfAdjointEigenSolver<Matrix> solver(stiffness_of(
        beams_of(intervals.height, edges, down), beams_of(intervals.width, edges, across), poisson));
    Matrix shares = solver.eigenvectors().cwiseAbs();
    for (Index mode = 0; mode < shares.cols(); ++mode) {
      // A mode is named for its largest part that no lower mode is named for.
      Index part = 0;
      shares.col(mode).maxCoeff(&part);
      shares.row(part).setZero();
      const PlateMode found{first + part / kBeams * 2 + down, first + part % kBeams * 2 + across,
                            std::pow(std::abs(solver.eigenvalues()(mode)), 0.25)};
      if (found.m + found.n > 1 && found.wave_number <= largest) modes.push_back(found);
    }
  }
  return modes;
}

}  // namespace scree::wave
