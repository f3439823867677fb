#pragma once

#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "regress/data/subset.hpp"
#include "regress/inference/detail/solve_ols.hpp"
#include "regress/statistics/mean_variance.hpp"

// The constant term of a model: the intercept, a constant column of X, or a combination of columns.
namespace regress::detail {

/// A column of X, and the value that it has in every row.
struct ConstantTerm {
  Index index = 0;
  double value = 1;
};

/// The first column that is constant and not zero. The search usually ends in the first tile.
template <class Real = double>
std::optional<ConstantTerm> find_constant_column(const Dataset& data) {
  std::vector<ConstantTerm> candidates;
  bool has_candidates = false;
  Scratch scratch;
  const Range all{0, data.X.rows()};
  const Index tile_size = choose_tile_rows(data.X.cols());
  for (Index k = 0; k < all.chunk_count(tile_size); ++k, scratch.release()) {
    const Range rows = all.chunk(k, tile_size);
    const ConstTile X = data.X.tile(rows, scratch);
    for (Index i = 0; i < rows.size; ++i) {
      if (data.weights[rows.first + i] == 0) continue;
      for (Index j = 0; !has_candidates && j < X.cols(); ++j) candidates.push_back({j, X(i, j)});
      has_candidates = true;
      std::erase_if(candidates,
                    [&](ConstantTerm term) { return term.value == 0 || X(i, term.index) != term.value; });
      if (candidates.empty()) return std::nullopt;
    }
  }
  return candidates.front();
}

/// Whether the uncentered R2 of a column of ones on X is near 1. `fit` is the uncentered fit to `data`.
template <class OlsFit, class Real = double>
bool nearly_spans_constant(const OlsFit& fit, const Dataset& data) {
  if (fit.get_rank() == 0) return false;
  const std::vector<MeanVariance> statistics =
      compute_column_mean_variances(data.context, "X", data.X, data.weights);
  Vector<Real> means(data.X.cols());
  for (Index j = 0; j < means.size(); ++j)
    means[j] = statistics.data()[j].mean() * std::sqrt(fit.total_weight);
  return product(fit.orthonormalizer.transpose(), means).squaredNorm() >= 1 - 1e-6;
}

/// Whether the first rows of tall `data` rule out a constant combination of the columns, which saves a pass.
template <class OlsFit>
bool prefix_excludes_constant(const Dataset& data) {
  const Index prefix_size = 256 + 2 * data.X.cols();
  if (data.X.rows() < 16 * prefix_size) return false;
  RowSet rows;
  for (Index i = 0; i < data.X.rows() && rows.size() < prefix_size; ++i) {
    if (data.weights[i] > 0) rows.append({i, 1});
  }
  const Subset prefix(data, std::move(rows));
  OlsFit fit;
  solve_ols(fit, *prefix);
  return !nearly_spans_constant(fit, *prefix);
}

/// The coefficients c with X c = 1, as for a full set of dummies, or an empty vector if there are none. `fit`
/// is the uncentered fit to `data`.
template <class OlsFit, class Real = double>
Vector<Real> find_constant_combination(const OlsFit& fit, const Dataset& data) {
  if (prefix_excludes_constant<OlsFit>(data) || !nearly_spans_constant(fit, data)) return {};
  const Vector<Real> ones = Vector<Real>::Ones(fit.row_count);
  const TileSource target(view(ones));
  OlsFit ones_fit;
  solve_ols(ones_fit, {data.context, data.X, target, data.weights});
  return ones_fit.is_exact() ? ones_fit.coef : Vector<Real>();
}

/// The constant term of a model.
template <class Vec>
struct Intercept {
  double value = 0;
  Vec combination = {};  ///< The combination of the terms that is 1 in every row. Empty if there is none.
};

/// Solves `fit`, which is centered if a combination of its terms is constant.
template <class OlsFit, class Real = double>
Intercept<Vector<Real>> solve_with_intercept(OlsFit& fit, const Dataset& data) {
  const Index term_count = data.X.cols() + (fit.options.fit_intercept ? 1 : 0);
  if (const auto constant = fit.options.fit_intercept ? ConstantTerm{} : find_constant_column(data)) {
    fit.is_centered = true;
    Intercept<Vector<Real>> intercept{solve_ols(fit, data), Vector<Real>::Zero(term_count)};
    intercept.combination[constant->index] = 1 / constant->value;
    return intercept;
  }
  solve_ols(fit, data);
  Vector<Real> combination = find_constant_combination(fit, data);
  if (combination.size() == 0) return {};
  OlsFit centered_fit = fit;
  centered_fit.is_centered = true;
  const double value = solve_ols(centered_fit, data);
  if (centered_fit.get_rank() != fit.get_rank()) return {};
  fit = std::move(centered_fit);
  return {value, std::move(combination)};
}

/// Sets `fit.params` and `fit.loadings`, which have a row for each term.
template <class OlsFit, class Vec>
void set_parameters(OlsFit& fit, const Intercept<Vec>& intercept) {
  const Index p = fit.coef.size();
  const Index term_count = p + (fit.options.fit_intercept ? 1 : 0);
  fit.params = Vec::Zero(term_count);
  fit.params.tail(p) = fit.coef;
  fit.loadings = Mat::Zero(term_count, fit.get_rank());
  fit.loadings.bottomLeftCorner(p, fit.count_slopes()) = fit.orthonormalizer;
  if (!fit.is_centered) return;
  for (Index k = 0; k < fit.get_rank(); ++k) {
    const double loading = k < fit.count_slopes() ? -fit.center.col(0).head(p).dot(fit.orthonormalizer.col(k))
                                                  : 1 / std::sqrt(fit.total_weight);
    add_multiple(column(fit.loadings, k), loading, intercept.combination.data(), term_count);
  }
  add_multiple(fit.params.data(), intercept.value, intercept.combination.data(), term_count);
  fit.coef = fit.params.tail(p);
}

}  // namespace regress::detail
