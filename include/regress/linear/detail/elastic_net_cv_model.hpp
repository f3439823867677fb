#pragma once

#include <utility>
#include <vector>

#include "regress/linear/detail/elastic_net_model.hpp"
#include "regress/linear/detail/elastic_net_search.hpp"

namespace regress::detail {

template <class Scalar>
struct ElasticNetCVState : ElasticNetState<Scalar> {
  double alpha = 0;
  std::vector<ErrorPath> paths = {};
  Index best_index = 0;  ///< Into `paths`.
};

/// The base class of `LassoCV` and `ElasticNetCV`.
template <EstimatorName Name, class Scalar, class Options>
class ElasticNetCVModel : public ElasticNetModel<Name, Scalar, Options, ElasticNetCVState<Scalar>> {
 public:
  using State = ElasticNetCVState<Scalar>;

  /// The selected alpha.
  double alpha() const { return this->state("alpha").alpha; }

  /// The grid of alphas, in descending order.
  Vec alphas() const { return get_best_path("alphas").alphas; }

  /// The mean squared error on the test rows: one row per alpha and one column per fold.
  Matrix<Scalar> mse_path() const { return get_best_path("mse_path").errors.template cast<Scalar>(); }

  // The fields of its model file.

  static void describe_state(auto& archive, auto& state) {
    ElasticNetCVModel::ElasticNetModel::describe_state(archive, state);
    archive.statistic_field("alpha", state.alpha);
    archive.custom_field("paths", [&] {
      archive.for_each_entry(state.paths, [&](auto& path, Index) {
        archive.object([&] {
          archive.field("l1_ratio", path.l1_ratio);
          archive.statistic_field("alphas", path.alphas);
          archive.statistic_field("mse_path", path.errors);
          archive.require_size("mse_path", path.errors.rows(), path.alphas.size());
        });
      });
    });
    archive.integer_field("best_path", state.best_index, 0, std::ssize(state.paths) - 1);
  }

 protected:
  using ElasticNetModel<Name, Scalar, Options, State>::ElasticNetModel;

  static void describe_search_options(auto& archive, auto& options) {
    archive.field("eps", options.eps);
    archive.field("n_alphas", options.n_alphas);
    archive.field("alphas", options.alphas);
    archive.field("cv", options.cv);
    ElasticNetCVModel::describe_solver_options(archive, options);
  }

  const ErrorPath& get_best_path(std::string_view method) const {
    const State& fitted = this->state(method);
    return fitted.paths.data()[fitted.best_index];
  }

  /// Selects an alpha for each target separately.
  std::vector<State> cross_validate_targets(const Dataset& data, const NumberList& l1_ratios) const {
    const Options& options = this->options();
    if (l1_ratios.empty()) fail(data.context, "l1_ratio is empty; it needs at least one value");
    std::vector<ElasticNetSettings> settings;
    for (const double ratio : l1_ratios) settings.emplace_back(data.context, options, ratio);
    const AlphaGrid grid(data, options);
    const Folds folds = options.cv.make_folds(data.context, data.X.rows());
    if (data.Y.cols() > 1) require_finite(data.context, "Y", data.Y);
    std::vector<State> states;
    for (Index k = 0; k < data.Y.cols(); ++k) {
      const ColumnSubset y(data.Y, {k});
      auto [paths, best_index, fit] = cross_validate_elastic_net({data.context, data.X, y, data.weights},
                                                                 folds, settings, grid, options.progress);
      const Rounded<Scalar> coef(Eigen::Map<const Vec>(fit.coefs.data(), fit.coefs.cols()));
      states.push_back({{{{}, coef, fit.intercepts[0]}, fit.iterations, fit.dual_gaps[0], fit.converged},
                        fit.alphas[0],
                        std::move(paths),
                        best_index});
    }
    return states;
  }
};

}  // namespace regress::detail
