#include "scree/wave/eigenpairs.hpp"

#include <Spectra/SymEigsSolver.h>

#include <Eigen/Eigenvalues>
#include <Eigen/SparseCholesky>
#include <stdexcept>

namespace scree::wave {
namespace {

using Sparse = Eigen::SparseMatrix<double>;

// The inverse of the shifted matrix, as Spectra takes it. Its own would use an LU factorisation, which is
// several times as slow.
class ShiftedInverse {
 public:
  using Scalar = double;

  ShiftedInverse(const Sparse& matrix, double shift) { factors_.setShift(-shift).compute(matrix); }

  bool exists() const { return factors_.info() == Eigen::Success; }
  Eigen::Index rows() const { return factors_.rows(); }
  Eigen::Index cols() const { return rows(); }
  void perform_op(const double* in, double* out) const {
    Eigen::VectorXd::Map(out, rows()) = factors_.solve(Eigen::VectorXd::Map(in, rows()));
  }

 private:
  Eigen::SimplicialLDLT<Sparse> factors_;
};

// Spectra needs more rows than the pairs asked for, and more distinct eigenvalues than a tiny matrix has.
Eigen::MatrixXd eigenvectors_near(double shift, Index count, const Sparse& matrix) {
  constexpr Index kMostDense = 200;
  if (matrix.rows() <= kMostDense)
    return Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>(matrix.toDense()).eigenvectors();
  ShiftedInverse inverse(matrix, shift);
  if (!inverse.exists()) return {};
  Spectra::SymEigsSolver<ShiftedInverse> solver(inverse, count, 3 * count);
  solver.init();
  constexpr Index kMostRestarts = 100;
  solver.compute(Spectra::SortRule::LargestMagn, kMostRestarts);
  return solver.info() == Spectra::CompInfo::Successful ? solver.eigenvectors() : Eigen::MatrixXd();
}

}  // namespace

std::vector<Eigenpair> eigenpairs_near(double target, Index count, Index size,
                                       const std::vector<MatrixEntry>& lower_triangle) {
  Sparse matrix(size, size);
  {
    std::vector<Eigen::Triplet<double>> entries;
    entries.reserve(lower_triangle.size());
    for (const auto [row, column, value] : lower_triangle) entries.emplace_back(row, column, value);
    matrix.setFromTriplets(entries.begin(), entries.end());
  }
  // The factorisation does not pivot, so a shift that is an eigenvalue of some part of the matrix spoils it.
  // Then the pairs fail this check, and another shift is tried.
  constexpr double kMostResidual = 1e-7;
  for (const double nudge : {1e-6, -3e-5, 1e-3}) {
    const Eigen::MatrixXd vectors = eigenvectors_near(target * (1 + nudge), count, matrix);
    std::vector<Eigenpair> pairs;
    for (const auto& vector : vectors.colwise()) {
      const Eigen::VectorXd image = matrix.selfadjointView<Eigen::Lower>() * vector;
      const double value = vector.dot(image);
      if ((image - value * vector).norm() <= kMostResidual)
        pairs.push_back({value, {vector.begin(), vector.end()}});
    }
    if (!pairs.empty() && std::ssize(pairs) == vectors.cols()) return pairs;
  }
  throw std::runtime_error("The search for a mode did not converge; try a slightly different frequency.");
}

}  // namespace scree::wave
