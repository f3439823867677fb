#pragma once

#include <atomic>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "regress/linear/detail/elastic_net_path.hpp"
#include "regress/linear/detail/fold_errors.hpp"

namespace regress::detail {

/// The alphas of one `l1_ratio`, and their test errors: one row per alpha and one column per fold.
struct ErrorPath {
  double l1_ratio = 1;
  Vec alphas = {};
  Mat errors = {};
};

struct ElasticNetSearchResult {
  std::vector<ErrorPath> paths = {};
  Index best_index = 0;  ///< Into `paths`.
  PathResult fit = {};   ///< The fit to all rows at the best alpha.
};

/// Cross-validates one path per element of `settings`, and refits at the alpha with the lowest mean error.
template <class Real = double>
class ElasticNetSearch {
 public:
  ElasticNetSearch(const FoldData<>& folds, std::span<const ElasticNetSettings> settings,
                   const AlphaGrid& grid, const ProgressCallback& callback)
      : folds_(folds),
        settings_(settings),
        grid_(grid),
        progress_(folds.data().context, callback, folds.size() * std::ssize(settings) * grid.size() + 1) {
    check_allocation_size(folds.data().context, "mse_path", std::ssize(settings) * grid.size(), folds.size());
  }

  ElasticNetSearchResult run() {
    ElasticNetSearchResult result;
    const Subset all = folds_.all();
    ElasticNetPathFitter<Real> fitter(uses_gram() ? *all : folds_.data(), settings_.front());
    for (const ElasticNetSettings& settings : settings_) {
      const std::vector<double> alphas = fitter.make_alphas(settings, grid_);
      result.paths.push_back({settings.l1_ratio, Eigen::Map<const Vector<Real>>(alphas.data(), grid_.size()),
                              Matrix<Real>(grid_.size(), folds_.size())});
    }
    const double y_factor = fitter.solver().design().scaling().y_factor(0);
    parallel_for(folds_.size(), true, [&](Index fold) { score_fold(fold, result.paths, y_factor); });
    const double alpha = select_alpha(result);
    for (ErrorPath& path : result.paths) {
      for (Real& error : std::span<Real>(path.errors.data(), path.errors.data() + path.errors.size()))
        error = std::ldexp(error, -2 * std::ilogb(y_factor));
    }
    result.fit = fitter.fit(settings_.data()[result.best_index], {&alpha, 1}, progress_);
    result.fit.converged = result.fit.converged && converged_;
    return result;
  }

 private:
  bool uses_gram() const { return select_path_algorithm(folds_.data()) == Algorithm::gram; }

  /// Sets column `fold` of the errors, with the residuals multiplied by `y_factor` to keep them in range.
  void score_fold(Index fold, std::vector<ErrorPath>& paths, double y_factor) try {
    if (uses_gram()) return fit_and_score(*folds_.train(fold), fold, paths, y_factor);
    // Zero weights exclude the test rows; a row subset would be gathered again in every pass.
    const Dataset& data = folds_.data();
    Vector<Real> weights = Vector<Real>::Zero(data.X.rows());
    folds_.folds().train(fold).for_each([&](Index, Index row) { weights[row] += data.weights[row]; });
    fit_and_score({data.context, data.X, data.Y, weights.data()}, fold, paths, y_factor);
  } catch (const ConvergenceError& error) {
    throw ConvergenceError(concat(error.what(), " (in fold ", fold, ")"));
  }

  void fit_and_score(const Dataset& train, Index fold, std::vector<ErrorPath>& paths, double y_factor) {
    ElasticNetPathFitter<Real> fitter(train, settings_.front());
    fitter.solver().disable_coefficient_refinement();  // Only the predictions are scored.
    for (std::size_t k = 0; k < paths.size(); ++k) {
      const std::span alphas(paths[k].alphas.data(), static_cast<std::size_t>(grid_.size()));
      const PathResult path = fitter.fit(settings_[k], alphas, progress_);
      Matrix<Real>& errors = paths[k].errors;
      errors.col(fold) = compute_fold_errors<Real>(folds_, fold, settings_[k].fit_intercept, path, y_factor);
      if (!path.converged) converged_ = false;
    }
  }

  /// Sets `result.best_index`. A tie goes to the earlier path, then to the larger alpha.
  double select_alpha(ElasticNetSearchResult& result) const {
    double min_error = std::numeric_limits<double>::max();
    double alpha = result.paths.front().alphas[0];
    for (const ErrorPath& path : result.paths) {
      const Matrix<Real>& errors = path.errors;
      for (Index k = 0; k < grid_.size(); ++k) {
        const double total = errors.row(k).sum();
        if (!is_finite(total) || total >= min_error) continue;
        min_error = total;
        alpha = path.alphas[k];
        result.best_index = &path - result.paths.data();
      }
    }
    return alpha;
  }

  const FoldData<>& folds_;
  std::span<const ElasticNetSettings> settings_;
  const AlphaGrid& grid_;
  ProgressReporter progress_;
  std::atomic<bool> converged_ = true;
};

/// The implementation of `LassoCV` and `ElasticNetCV`, for `data` with one target.
template <class Real = double>
ElasticNetSearchResult cross_validate_elastic_net(const Dataset& data, const Folds& folds,
                                                  std::span<const ElasticNetSettings> settings,
                                                  const AlphaGrid& grid, const ProgressCallback& callback) {
  const FoldData<> fold_data(data, folds);
  return ElasticNetSearch<Real>(fold_data, settings, grid, callback).run();
}

#ifdef REGRESS_COMPILED
extern template ElasticNetSearchResult cross_validate_elastic_net(const Dataset&, const Folds&,
                                                                  std::span<const ElasticNetSettings>,
                                                                  const AlphaGrid&, const ProgressCallback&);
#endif

}  // namespace regress::detail
