#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "regress/data/input.hpp"
#include "regress/data/row_set.hpp"
#include "regress/data/sparse/read.hpp"
#include "regress/numeric/columns.hpp"
#include "regress/solvers/elastic_net/coordinate_descent.hpp"
#include "regress/solvers/sparse/ridge.hpp"
#include "regress/statistics/mean_variance.hpp"

namespace regress::detail {
namespace sparse {

/// Above this fraction of stored entries, the dense kernels compute the moments faster.
inline constexpr double max_moments_density = 0.15;

template <class Real = double>
class CompressedBackend final : public SparseBackend {
 public:
  CompressedBackend(const CompressedMatrix<Real>& X, const Dataset& data, bool centered, double min_norm)
      : design_(X, data, centered, min_norm) {}

  DesignMatrix& get_design_matrix() override { return design_; }

  std::unique_ptr<SparseRidgeSolver> make_ridge_solver(std::span<const double> penalty_factors,
                                                       std::span<const double> initial_point) override {
    return std::make_unique<RidgeSolver<Real>>(design_, penalty_factors, initial_point);
  }

  std::unique_ptr<elastic_net::LargeSupportSolver> make_coordinate_descent() override {
    return std::make_unique<elastic_net::CoordinateDescent<Real>>(design_);
  }

 private:
  SparseDesignMatrix<Real> design_;
};

/// The row source of a sparse matrix. Only the requested blocks are converted to dense. It is in this layer,
/// not in data/, because its virtual functions instantiate the sparse statistics and solvers.
template <class Real = double>
class CompressedSource : public SparseSource {
 public:
  CompressedSource(CompressedMatrix<Real> entries, Rounding rounding)
      : SparseSource(entries.rows, entries.cols), X_(std::move(entries)), rounding_(rounding) {}

  ConstTile block(Range rows, Range cols, Scratch& scratch) const override {
    Tile out = scratch.take(rows.size, cols.size);
    set_zero(out);
    const auto [outer, inner] = X_.is_row_major ? std::pair(rows, cols) : std::pair(cols, rows);
    for (Index k = 0; k < outer.size; ++k) {
      const InnerVector vector = X_.inner_vector(outer.first + k);
      Index e = std::lower_bound(vector.indices, vector.indices + vector.size, inner.first) - vector.indices;
      for (; e < vector.size && vector.indices[e] < inner.end(); ++e) {
        const Index index = vector.indices[e] - inner.first;
        (X_.is_row_major ? out.coeffRef(k, index) : out.coeffRef(index, k)) = vector.values[e];
      }
    }
    return view(out);
  }

  Rounding rounding(Index /*col*/) const override { return rounding_; }
  const CompressedMatrix<Real>& get_entries() const override { return X_; }

  bool find_moments(const Dataset& data, bool centered, CrossMoments& out) const override {
    if (static_cast<double>(X_.size()) >
            max_moments_density * static_cast<double>(rows()) * static_cast<double>(cols()) ||
        find_first_non_finite_row() < rows() ||
        (data.weights && Eigen::Map<const Vector<Real>>(data.weights.data, rows()).isZero(0))) {
      return false;
    }
    const CenteredFeatures<Real> X(X_, data.weights, centered);
    if (!X.scaling.is_identity()) return false;
    const CenteredMatrix Y = make_centered_matrix(data.Y, data.weights, centered);
    out = make_empty_moments(cols(), Y.values.cols());
    out.weight = X.Z.weight;
    out.mean << X.mean, Y.mean;
    copy_tile(writable(out.products, {0, cols()}, {0, cols()}), view(X.Z.compute_gram()));
    for (Index k = 0; k < out.target_count(); ++k) {
      const Vector<Real> y = Eigen::Map<const Vector<Real>>(column(Y.values, k), rows());
      const Vector<Real> correlations = X.Z.multiply_transposed(y);
      for (Index j = 0; j < cols(); ++j) out.products(cols() + k, j) = correlations[j];
      out.target_squares[k] = y.squaredNorm();
    }
    return true;
  }

  Index find_first_non_finite_row() const override {
    Index first = rows();
    for (Index e = find_non_finite(X_.values, X_.size()), k = 0; e < X_.size(); ++e) {
      while (X_.start(k + 1) <= e) ++k;
      if (!is_finite(X_.values[e])) first = std::min<Index>(first, X_.is_row_major ? k : X_.indices[e]);
    }
    return first;
  }

  void add_product(const ConstTile& coefs, Tile out) const override {
    for (Index k = 0; k < coefs.cols(); ++k)
      Eigen::Map<Vector<Real>>(column(out, k), rows()) += X_.multiply(column(coefs, k));
  }

  std::vector<MeanVariance> compute_mean_variances(ErrorContext context, Weights weights) const override {
    require_finite(context, "X", *this);
    const CenteredFeatures<Real> X(X_, weights, true);
    std::vector<MeanVariance> result;
    for (Index j = 0; j < cols(); ++j) {
      const double scale = X.scaling.x_factor(j);
      const ExtendedRange factor(scale);
      result.push_back({X.Z.weight, X.mean(j, 0) / scale, X.mean(j, 1) / scale,
                        ExtendedRange(X.squares[j]) / factor / factor});
    }
    return result;
  }

  std::unique_ptr<const SparseSource> take_rows(const RowSet& subset) const override {
    const CompressedMatrix<Real>& X = get_row_major();
    const Indices indices = subset.indices();
    return std::make_unique<CompressedSource>(
        X.gather_inner_vectors(subset.size(), [&](Index k) { return X.inner_vector(indices.data()[k]); }),
        rounding_);
  }

  std::unique_ptr<const SparseSource> divide_columns(const Vector<Real>& divisors) const override {
    return std::make_unique<CompressedSource>(
        X_.transform([&](Index, Index j, double x) { return x / divisors[j]; }), rounding_);
  }

  std::unique_ptr<SparseBackend> make_backend(const Dataset& data, bool centered,
                                              double min_norm) const override {
    require_finite(data);
    return std::make_unique<CompressedBackend<Real>>(X_, data, centered, min_norm);
  }

 private:
  const CompressedMatrix<Real>& get_row_major() const {
    if (X_.is_row_major) return X_;
    const std::scoped_lock lock(mutex_);
    if (!row_major_) row_major_ = X_.switch_storage_order();
    return *row_major_;
  }

  CompressedMatrix<Real> X_;
  Rounding rounding_;
  mutable std::mutex mutex_;
  mutable std::optional<CompressedMatrix<Real>> row_major_;
};

}  // namespace sparse

/// `Input` finds this function by argument-dependent lookup.
template <EigenSparse Sparse, class Real = double>
OwnedSource make_sparse_source(ErrorContext context, std::string_view name, const Sparse& X) {
  return std::make_unique<sparse::CompressedSource<Real>>(sparse::read_matrix(context, name, X),
                                                          get_rounding<typename Sparse::Scalar>());
}

}  // namespace regress::detail
