#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <span>
#include <utility>

#include "regress/core/option_checks.hpp"
#include "regress/estimator/regressor_base.hpp"
#include "regress/neighbors/detail/vote.hpp"
#include "regress/statistics/samples.hpp"

namespace regress {

struct KNeighborsRegressorOptions {
  Index n_neighbors = 5;
  NeighborWeights weights = NeighborWeights::uniform;
  NeighborAlgorithm algorithm = NeighborAlgorithm::automatic;
  Index leaf_size = 30;  ///< The most rows in a leaf of the k-d tree. It changes only the speed.
  double p = 2;          ///< 2 for Euclidean distance, 1 for Manhattan distance.
};

/// A row per query, nearest first.
template <class Scalar = double>
struct Neighbors {
  Matrix<Scalar> distances;
  Matrix<Index> indices;  ///< Rows of the training data.
};

/// Predicts the mean target of the `n_neighbors` nearest training rows. Of equally near rows, the earlier
/// wins.
///
/// The search is exact. A fit builds a k-d tree in O(rows x (columns + log rows)); a query costs O(log rows)
/// in few dimensions, and O(rows x columns) in many, where batches are screened in `float`. Stone,
/// "Consistent Nonparametric Regression" (1977).
template <class Scalar = double>
class KNeighborsRegressor : public detail::RegressorBase<"KNeighborsRegressor", Scalar,
                                                         KNeighborsRegressorOptions, detail::NeighborsState> {
  using Fitted = detail::NeighborsState;
  using Base = detail::RegressorBase<"KNeighborsRegressor", Scalar, KNeighborsRegressorOptions, Fitted>;
  friend Base;

 public:
  KNeighborsRegressor() = default;
  explicit KNeighborsRegressor(KNeighborsRegressorOptions options) : Base(options) {}

  /// The number of training rows with a positive weight.
  Index n_samples_fit() const { return this->state("n_samples_fit").tree.size(); }

  /// The nearest of those rows to each row of `X`, each counted once whatever its weight.
  template <class XData = detail::BracedRows>
  Neighbors<Scalar> kneighbors(const XData& X, std::optional<Index> n_neighbors = {}) const {
    const detail::ErrorContext context = this->get_context("kneighbors");
    const Fitted& fitted = this->state("kneighbors");
    const detail::Input input(context, X, fitted.features);
    const Index count = n_neighbors.value_or(fitted.n_neighbors);
    detail::require_option(context, "n_neighbors", count, count >= 1 && count <= fitted.tree.size(),
                           detail::concat("between 1 and the number of training rows, ", fitted.tree.size()));
    detail::check_allocation_size(context, "the result", input->rows(), count);
    Neighbors<Scalar> result{Matrix<Scalar>(input->rows(), count), Matrix<Index>(input->rows(), count)};
    detail::with_metric(fitted, [&]<class Metric>(Metric) {
      const auto record = [&](Index i, const auto& /*query*/, std::span<const detail::Neighbor> found) {
        for (Index k = 0; k < count; ++k) {
          result.distances(i, k) =
              static_cast<Scalar>(Metric::distance(found.data()[k].sum) / fitted.tree.scale);
          result.indices(i, k) = found.data()[k].row;
        }
      };
      detail::search_rows<Metric>(context, fitted.tree, fitted.algorithm, *input, count, record);
    });
    return result;
  }

  // The fields of its model file.

  static void describe_options(auto& archive, auto& options) {
    archive.field("n_neighbors", options.n_neighbors);
    archive.field("weights", options.weights);
    archive.field("algorithm", options.algorithm);
    archive.field("leaf_size", options.leaf_size);
    archive.field("p", options.p);
  }

  /// The file holds the training data. The search is exact, so loading rebuilds the index.
  void describe_state(auto& archive, auto& state) const {
    archive.integer_field("n_neighbors", state.n_neighbors, 1);
    archive.field("weights", state.weights);
    archive.field("p", state.p);

    const auto& tree = state.tree;
    decltype(state.tree.points) X;
    X.setZero(state.y.size(), state.features.count);  // Rows without weight are not in the tree.
    for (Index k = 0; k < tree.size(); ++k) {
      for (Index j = 0; j < X.cols(); ++j) X(tree.rows.data()[k], j) = tree.points(j, k) / tree.scale;
    }
    archive.matrix_field("X", X, state.features.count);
    archive.field("y", state.y, X.rows());
    archive.field("sample_weight", state.sample_weight, X.rows());
    if (!archive.is_loading()) return;

    const KNeighborsRegressorOptions& options = this->options();
    KNeighborsRegressor model({state.n_neighbors, state.weights, options.algorithm,
                               std::max<Index>(options.leaf_size, 1), state.p});
    const auto& weights = state.sample_weight;
    const bool weighted =
        std::any_of(weights.begin(), weights.end(), [](double weight) { return weight != 1; });
    archive.run_validation([&] { weighted ? model.fit(X, state.y, weights) : model.fit(X, state.y); });
    detail::Features features = std::move(state.features);
    state = model.state();
    state.features = std::move(features);
  }

 private:
  Fitted train(const detail::Dataset& data) const {
    using namespace detail;
    const auto& [n_neighbors, weights, algorithm, leaf_size, p] = this->options();
    require_positive(data.context, "n_neighbors", n_neighbors);
    require_positive(data.context, "leaf_size", leaf_size);
    require_option(data.context, "p", p, p == 1 || p == 2, "1 or 2");
    Mat samples = materialize_transposed(data.context, data.X);

    Fitted fitted{{},
                  n_neighbors,
                  weights,
                  algorithm,
                  p,
                  materialize<Vec>(data.context, "y", data.Y),
                  make_weight_vector(data)};
    const auto wanted = static_cast<double>(n_neighbors);
    Indices rows = find_positive_weight_rows(data);
    double usable = 0;
    for (const Index i : rows) usable += std::min(data.weights[i], wanted);
    if (usable < wanted * (1 - 1e-12)) {
      fail(data.context, "n_neighbors is ", n_neighbors, " but must be at most ",
           data.weights ? "the sum of sample_weight, " : "the number of rows, ", usable,
           data.weights ? "; weights count as repeated rows, so scale them up" : "");
    }
    const auto size = static_cast<double>(rows.size());
    const double margin = data.weights ? 3 : 1;
    fitted.usual_rows = static_cast<Index>(std::min(std::ceil(margin * wanted * (size / usable)), size));
    fitted.tree = make_kd_tree(std::move(samples), std::move(rows), leaf_size);
    return fitted;
  }

  static void predict_rows(const Fitted& fitted, detail::ErrorContext context, const detail::RowSource& X,
                           double* out) {
    detail::with_metric(fitted, [&]<class Metric>(Metric) {
      const auto predict = [&](Index i, const auto& query, std::span<const detail::Neighbor> found) {
        detail::Vote<Metric> vote(fitted);
        vote.add(found);
        out[i] = vote.finish(query);
      };
      detail::search_rows<Metric>(context, fitted.tree, fitted.algorithm, X, fitted.usual_rows, predict);
    });
  }

  static double predict_row(const Fitted& fitted, const auto& row) {
    const auto predict = [&](const auto& query) {
      return detail::with_metric(
          fitted, [&]<class Metric>(Metric) { return detail::Vote<Metric>(fitted).finish(query); });
    };
    const auto coordinate = [&](Index j) { return fitted.tree.coordinate(row[j]); };
    std::array<double, 2048> point;  // A row that fits is converted once, not for every distance.
    if (row.size() > std::ssize(point)) return predict(coordinate);
    for (Index j = 0; j < row.size(); ++j) point.data()[j] = coordinate(j);
    return predict(detail::query_at(point.data()));
  }
};

namespace detail::files {

void describe(auto& archive, NeighborWeights& weights) {
  archive.enumeration(weights,
                      {{NeighborWeights::uniform, "uniform"}, {NeighborWeights::distance, "distance"}});
}

void describe(auto& archive, NeighborAlgorithm& algorithm) {
  archive.enumeration(algorithm, {{NeighborAlgorithm::automatic, "auto"},
                                  {NeighborAlgorithm::kd_tree, "kd_tree"},
                                  {NeighborAlgorithm::brute, "brute"}});
}

}  // namespace detail::files
}  // namespace regress
