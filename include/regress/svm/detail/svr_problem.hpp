#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "regress/svm/detail/decomposition.hpp"
#include "regress/svm/detail/expansion.hpp"

namespace regress::detail {

/// The number that `gamma` stands for on this data.
template <class Real = double>
double settle_gamma(const Gamma& gamma, const Dataset& data) {
  if (gamma.rule == GammaRule::value) return gamma.value;
  const auto columns = static_cast<double>(data.X.cols());
  if (gamma.rule == GammaRule::automatic) return 1 / columns;
  MeanVariance pooled;
  for (const MeanVariance& column : compute_column_mean_variances(data.context, "X", data.X, data.weights))
    pooled.merge(column);
  const double deviation = pooled.variance().sqrt();
  if (deviation == 0) return 1;
  if (!is_finite(deviation) || deviation < 1e-140 || deviation > 1e140) {
    fail(data.context, "the standard deviation of X is ", deviation,
         " but must be between 1e-140 and 1e140; scale the columns, for example with StandardScaler");
  }
  return 1 / (columns * deviation * deviation);
}

struct SvrSettings {
  double C = 1;
  double epsilon = 0;
  double tol = 0;
  Index max_steps = 0;
  bool shrinking = true;
  double cache_bytes = 0;
};

struct SvrSolution {
  KernelExpansion function;
  Indices support;  ///< Positions among the samples.
  Index steps = 0;
  double violation = 0;  ///< Of the optimality conditions, in the units of y.
  double tolerance = 0;  ///< The violation that counts as converged.
};

/// Solves epsilon-SVR.
template <class Real = double>
SvrSolution solve_svr(ErrorContext context, const Samples& samples, const KernelFunction& kernel,
                      const SvrSettings& settings, ProgressReporter& progress) {
  const Matrix<Real> X = samples.X.transpose();
  const Vector<Real> origin = kernel_origin(kernel, view(X));
  KernelMatrix<Real> K(kernel, kernel_points(view(X), origin), settings.cache_bytes);
  const Vector<Real> lengths = K.lengths();
  const double level = rough_median(samples.y);
  Dual<Real> dual(samples.y.array() - level, settings.C * samples.weights, settings.epsilon);
  const auto require_no_overflow = [&](const Vector<Real>& values) {
    if (all_finite(values.data(), values.size())) return;
    fail(context, "the kernel's values overflow; scale X and y, for example with StandardScaler");
  };
  require_no_overflow(lengths);

  // `tol` is absolute, as in LIBSVM, for targets of ordinary size. It follows the spread of small targets,
  // which any model would otherwise satisfy, and of those so large that rounding alone would break it.
  const double spread = compute_target_mean_variance(context, samples.y, samples.weights).variance().sqrt();
  const double typical = rough_median(dual.residual.cwiseAbs());
  SvrSolution solution;
  solution.tolerance = settings.tol * std::max(std::min(1.0, spread), 1e-6 * typical);
  Decomposition<Dual<Real>> solver(settings.max_steps, settings.shrinking, progress);
  solver.solve(dual, K, solution.tolerance);
  require_no_overflow(dual.residual);
  solution.steps = solver.steps();
  solution.steps += polish(dual, K, solution.tolerance, settings.max_steps - solution.steps, progress);

  // Residuals are sums of terms of this size, and certify nothing that is smaller than their rounding.
  const double terms = lengths.maxCoeff() * lengths.cwiseProduct(dual.coef()).blueNorm();
  solution.violation = std::max(dual.violation(), terms * std::numeric_limits<double>::epsilon() / 16);

  for (Index i = 0; i < dual.size(); ++i) {
    if (dual.coef()[i] != 0) solution.support.push_back(i);
  }
  KernelExpansion& f = solution.function;
  const Matrix<Real> vectors = copy_columns(samples.X, solution.support);
  f = {kernel, vectors.transpose(), take_rows(dual.coef(), solution.support), Vector<Real>(),
       level + dual.intercept()};
  if (kernel.kind == Kernel::linear) {
    f.coef = kernel_points(view(f.support_vectors), origin).coordinates().transpose() * f.dual_coef;
    f.intercept -= f.coef.dot(origin);
  }
  return solution;
}

}  // namespace regress::detail
