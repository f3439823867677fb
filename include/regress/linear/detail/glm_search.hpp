#pragma once

#include <atomic>
#include <limits>
#include <span>
#include <vector>

#include "regress/data/subset.hpp"
#include "regress/estimator/linear_predict.hpp"
#include "regress/linear/detail/glm_path.hpp"
#include "regress/model_selection/detail/folds.hpp"

namespace regress::detail {

/// The alphas of one `l1_ratio`, and their mean test deviances: one row per alpha and one column per fold.
struct DeviancePath {
  double l1_ratio = 0;
  Vec alphas = {};
  Mat deviances = {};
};

struct GlmSearchResult {
  std::vector<DeviancePath> paths = {};
  Index best_index = 0;  ///< Into `paths`.
  double alpha = 0;
  bool converged = true;
};

/// Cross-validates the paths of a generalized linear model. It must not outlive its members.
template <class Real = double>
struct GlmSearch {
  const Dataset& data;
  std::span<const double> offset;
  const GlmSettings& settings;
  const Folds& folds;

  GlmSearchResult run(std::span<const double> l1_ratios, const AlphaGrid& grid,
                      const ProgressCallback& callback) const {
    check_allocation_size(data.context, "deviance_path", std::ssize(l1_ratios) * grid.size(), folds.size());
    require_finite(data);  // Within a fold, an error would name the wrong row.
    GlmSearchResult result;
    for (const double l1_ratio : l1_ratios) {
      const std::vector<double> alphas =
          GlmPathFitter<Real>(data, offset, settings, l1_ratio).make_alphas(grid);
      result.paths.push_back({l1_ratio, Eigen::Map<const Vector<Real>>(alphas.data(), grid.size()),
                              Matrix<Real>(grid.size(), folds.size())});
    }
    ProgressReporter progress(data.context, callback, folds.size() * std::ssize(l1_ratios) * grid.size());
    std::atomic<bool> converged = true;
    // Large fits are parallel themselves, and concurrent ones would multiply the memory.
    const bool is_small = data.X.rows() < 16384;
    parallel_for(folds.size(), is_small, [&](Index fold) {
      try {
        if (!score_fold(fold, result.paths, progress)) converged = false;
      } catch (const ConvergenceError& error) {
        throw ConvergenceError(concat(error.what(), " (in fold ", fold, ")"));
      } catch (const InvalidArgument& error) {
        throw InvalidArgument(concat(error.what(), " (in fold ", fold, ")"));
      }
    });
    result.converged = converged;
    select_alpha(result);
    return result;
  }

 private:
  std::vector<double> gather_offset(const Subset& subset, std::string_view name) const {
    if (sum_weights(*subset) == 0) fail(data.context, "sample_weight is 0 in every ", name, " row");
    std::vector<double> values;
    if (!offset.empty())
      subset.rows().for_each([&](Index, Index row) { values.push_back(offset.data()[row]); });
    return values;
  }

  /// Sets column `fold` of the deviances, and returns whether every fit converged.
  bool score_fold(Index fold, std::vector<DeviancePath>& paths, ProgressReporter& progress) const {
    const Subset train(data, folds.train(fold));
    const Subset test(data, folds.test(fold));
    const std::vector<double> train_offset = gather_offset(train, "training");
    const std::vector<double> test_offset = gather_offset(test, "test");
    bool converged = true;
    for (DeviancePath& path : paths) {
      GlmPathFitter<Real>(*train, train_offset, settings, path.l1_ratio)
          .fit({path.alphas.data(), static_cast<std::size_t>(path.alphas.size())}, progress,
               [&](Index k, const GlmSolution& solution) {
                 path.deviances(k, fold) = compute_test_deviance(*test, test_offset, solution);
                 converged = converged && solution.converged;
               });
    }
    return converged;
  }

  double compute_test_deviance(const Dataset& test, std::span<const double> test_offset,
                               const GlmSolution& solution) const {
    Vector<Real> eta(test.X.rows());
    predict_linear(test.context, test.X, view(solution.coef), &solution.intercept, writable(eta));
    if (!test_offset.empty()) add_multiple(eta.data(), 1, test_offset.data(), eta.size());
    const irls::Distribution& distribution = solution.distribution;
    return irls::average_rows(test.Y, test.weights, [&](Index i, double y) {
      const double deviance = irls::compute_unit_deviance(distribution, settings.link, y, eta[i]);
      if (!settings.estimate_theta) return deviance;
      // Deviances for different thetas are comparable only against one saturated model, here the Poisson one.
      const auto saturated = [&](auto family) { return family.compute_saturated_log_likelihood(y, 1); };
      return deviance + 2 * (saturated(irls::TweedieFamily{1}) - distribution.visit(saturated));
    });
  }

  /// A tie goes to the earlier path, then to the larger alpha.
  static void select_alpha(GlmSearchResult& result) {
    double min_total = std::numeric_limits<double>::max();
    result.alpha = result.paths.front().alphas[0];
    for (const DeviancePath& path : result.paths) {
      for (Index k = 0; k < path.alphas.size(); ++k) {
        double total = 0;
        for (Index fold = 0; fold < path.deviances.cols(); ++fold) total += path.deviances(k, fold);
        if (!is_finite(total) || total >= min_total) continue;
        min_total = total;
        result.alpha = path.alphas[k];
        result.best_index = &path - result.paths.data();
      }
    }
  }
};

template <class Real = double>
GlmSearchResult cross_validate_glm(const Dataset& data, std::span<const double> offset,
                                   const GlmSettings& settings, const Folds& folds,
                                   std::span<const double> l1_ratios, const AlphaGrid& grid,
                                   const ProgressCallback& callback) {
  return GlmSearch<Real>{data, offset, settings, folds}.run(l1_ratios, grid, callback);
}

#ifdef REGRESS_COMPILED
extern template GlmSearchResult cross_validate_glm(const Dataset&, std::span<const double>,
                                                   const GlmSettings&, const Folds&, std::span<const double>,
                                                   const AlphaGrid&, const ProgressCallback&);
#endif

}  // namespace regress::detail
