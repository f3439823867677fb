#pragma once

#include <algorithm>
#include <utility>

#include "regress/numeric/exponential.hpp"
#include "regress/numeric/products.hpp"
#include "regress/numeric/tanh.hpp"
#include "regress/svm/kernel.hpp"

namespace regress::detail {

/// A kernel with its parameters settled.
struct KernelFunction {
  Kernel kind = Kernel::rbf;
  int degree = 3;
  double gamma = 1;
  double coef0 = 0;

  /// Whether moving all samples by one vector changes no more than the intercept.
  bool ignores_shifts() const { return kind == Kernel::rbf || kind == Kernel::linear; }

  /// Replaces each entry of a contiguous array with the kernel's value. Entries are squared distances for the
  /// RBF kernel, and dot products for the others.
  template <class Array>
  void apply(Array&& values) const {
    switch (kind) {
      case Kernel::linear:
        return;
      case Kernel::poly:
        values = gamma * values + coef0;
        return raise(values);
      case Kernel::rbf:
        decay(values.data(), values.size(), gamma);
        return;
      case Kernel::sigmoid:
        values = gamma * values + coef0;
        apply_tanh(values.data(), values.size());
        return;
    }
  }

 private:
  /// Raises each value to the `degree`, by squaring, several at a time.
  template <class Array>
  void raise(Array& values) const {
    using Lanes = Eigen::Array<typename Array::Scalar, 8, 1>;
    const auto power = [&](auto base, auto result) {
      for (int rest = degree; rest > 0; rest /= 2, base *= base) {
        if (rest % 2 == 1) result *= base;
      }
      return result;
    };
    Index i = 0;
    for (; i + 8 <= values.size(); i += 8) {
      auto lanes = Lanes::Map(values.data() + i);
      lanes = power(Lanes(lanes), Lanes(Lanes::Ones()));
    }
    for (; i < values.size(); ++i) values[i] = power(values[i], 1.0);
  }
};

/// Samples as a kernel reads them: a row (x, |x|^2, 1) each. A squared distance is then one dot product.
struct KernelPoints {
  Mat rows;

  Index size() const { return rows.rows(); }
  Index feature_count() const { return rows.cols() - 2; }
  double norm(Index i) const { return rows(i, feature_count()); }
  ConstTile coordinates() const {
    return {rows.data(), size(), feature_count(), Eigen::OuterStride<>(size())};
  }
};

/// The median of a few evenly spaced entries: a typical value, whatever the outliers.
template <class Values>
double rough_median(const Values& values) {
  constexpr Index enough = 64;
  const Range all{0, values.size()};
  const Index step = all.chunk_count(enough);
  Vec sample(all.chunk_count(step));
  for (Index k = 0; k < sample.size(); ++k) sample[k] = values[k * step];
  std::nth_element(sample.data(), sample.data() + sample.size() / 2, sample.data() + sample.size());
  return sample[sample.size() / 2];
}

/// The point that samples are measured from: among them if the kernel allows, which removes large offsets.
template <class Real = double>
Vector<Real> kernel_origin(const KernelFunction& kernel, const ConstTileOf<Real>& rows) {
  Vector<Real> origin = Vector<Real>::Zero(rows.cols());
  if (!kernel.ignores_shifts() || rows.rows() == 0) return origin;
  for (Index j = 0; j < rows.cols(); ++j) origin[j] = rough_median(rows.col(j));
  return origin;
}

template <class Real = double>
KernelPoints kernel_points(const ConstTileOf<Real>& rows, const Vector<Real>& origin) {
  KernelPoints points{Matrix<Real>::Ones(rows.rows(), rows.cols() + 2)};
  Matrix<Real>& values = points.rows;
  values.leftCols(rows.cols()) = rows.rowwise() - origin.transpose();
  values.col(rows.cols()) = view_cols(values, {0, rows.cols()}).rowwise().squaredNorm();
  return points;
}

/// The points that head the columns of a kernel matrix. Their `factors`, times a row of `KernelPoints`, give
/// what `KernelFunction::apply` takes.
struct KernelColumns {
  KernelPoints points;
  Mat factors;

  Index size() const { return points.size(); }
};

template <class Real = double>
KernelColumns kernel_columns(const KernelFunction& kernel, KernelPoints points) {
  Matrix<Real> factors = ConstTileOf<Real>(points.coordinates()).transpose();
  if (kernel.kind == Kernel::rbf && points.size() > 0) {
    factors = points.rows.transpose();
    factors.topRows(points.feature_count()) *= -2;
    factors.row(points.feature_count()).swap(factors.row(points.feature_count() + 1));
  }
  return {std::move(points), std::move(factors)};
}

/// block(i, j) = k(left's point `rows.first + i`, right's point `cols.first + j`).
template <class Real = double>
void kernel_block(TileOf<Real> block, const KernelFunction& kernel, const KernelPoints& left, Range rows,
                  const KernelColumns& right, Range cols) {
  // A distance from dot products is off by a few roundings of the norms. Past this size of gamma |z|^2
  // that would cost the kernel more than 1e-11, and differences are taken instead.
  constexpr double largest_safe_norm = 1e4;
  const Matrix<Real>& left_rows = left.rows;
  const Matrix<Real>& factors = right.factors;
  const auto points = left_rows.block(rows.first, 0, rows.size, factors.rows());
  multiply(block, points, factors.middleCols(cols.first, cols.size));
  for (Index j = 0; j < cols.size; ++j) {
    auto column = block.col(j).array();
    if (kernel.kind == Kernel::rbf && kernel.gamma * right.points.norm(cols.first + j) > largest_safe_norm) {
      column.setZero();
      for (Index k = 0; k < left.feature_count(); ++k) {
        column += (points.col(k).array() - right.points.rows(cols.first + j, k)).square();
      }
    }
    kernel.apply(column);
  }
}

/// The number of rows of a kernel block that, with `kernel_block_cols` columns, stays in cache.
inline constexpr Index kernel_block_rows = 256;
inline constexpr Index kernel_block_cols = 48;

/// sums[i] += the sum over j of coef[j] k(left's point `rows.first + i`, right's point j). Each block of
/// kernel values is shown to `keep(block, cols)`.
template <class Vec, class Keep>
void add_kernel_sums(double* sums, const KernelFunction& kernel, const KernelPoints& left, Range rows,
                     const KernelColumns& right, const Vec& coef, Scratch& scratch, const Keep& keep) {
  const Tile total(sums, rows.size, 1, Eigen::OuterStride<>(rows.size));
  for_each_chunk({0, right.size()}, kernel_block_cols, scratch, [&](Range cols, Scratch&) {
    const Tile block = scratch.take(rows.size, cols.size);
    kernel_block(block, kernel, left, rows, right, cols);
    multiply(total, block, coef.segment(cols.first, cols.size), Update::add);
    keep(block, cols);
  });
}

}  // namespace regress::detail
