#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "regress/linear/detail/glm_search.hpp"
#include "regress/linear/generalized_linear_regressor.hpp"
#include "regress/model_selection/cv.hpp"

namespace regress {

/// The fields of `ElasticNetCVOptions` and of `GeneralizedLinearRegressorOptions`.
struct GeneralizedLinearRegressorCVOptions {
  Family family = Family::gaussian;
  Link link = Link::automatic;
  NumberList l1_ratio = 0.0;  ///< One value, or a list to choose from.
  double eps = 1e-3;
  Index n_alphas = 100;
  NumberList alphas = {};
  bool fit_intercept = true;
  double power = 1.5;
  std::optional<double> theta = {};
  Index max_iter = 200;
  double tol = 1e-10;
  Cv cv = {};
  bool allow_unconverged = false;
  ProgressCallback progress = {};
  NumberList penalty_factors = {};
};

namespace detail {

template <class Scalar>
struct GlmCVState : GlmState<Scalar> {
  double alpha = 0;
  DeviancePath path = {};  ///< That of the selected `l1_ratio`.
};

}  // namespace detail

/// `GeneralizedLinearRegressor` at the alpha and `l1_ratio` with the lowest mean deviance over the test
/// folds. Each `l1_ratio` has its own grid of alphas; `alphas()` and `deviance_path()` are those of the
/// selected one.
template <class Scalar = double>
class GeneralizedLinearRegressorCV
    : public detail::AnyFamilyModel<"GeneralizedLinearRegressorCV", Scalar,
                                    GeneralizedLinearRegressorCVOptions, detail::GlmCVState<Scalar>> {
 public:
  using State = detail::GlmCVState<Scalar>;

  GeneralizedLinearRegressorCV() = default;
  explicit GeneralizedLinearRegressorCV(GeneralizedLinearRegressorCVOptions options)
      : GeneralizedLinearRegressorCV::AnyFamilyModel(std::move(options)) {}

  /// The selected values.
  double alpha() const { return this->state("alpha").alpha; }
  double l1_ratio() const { return this->state("l1_ratio").path.l1_ratio; }

  /// The grid of alphas, in descending order.
  Vec alphas() const { return this->state("alphas").path.alphas; }

  /// The mean deviance of the test rows: one row per alpha and one column per fold.
  Matrix<Scalar> deviance_path() const {
    return this->state("deviance_path").path.deviances.template cast<Scalar>();
  }

  State train_with_offset(const detail::Dataset& data, std::span<const double> offset) const {
    const GeneralizedLinearRegressorCVOptions& options = this->options();
    if (options.l1_ratio.empty())
      detail::fail(data.context, "l1_ratio is empty; it needs at least one value");
    const detail::GlmSettings settings(data.context, options);
    detail::GlmSearchResult search =
        detail::cross_validate_glm(data, offset, settings, options.cv.make_folds(data.context, data.X.rows()),
                                   options.l1_ratio, {data, options}, options.progress);
    detail::DeviancePath& path = search.paths.data()[search.best_index];
    State fitted{this->solve(settings, data, offset, this->convert_alpha(data, search.alpha), path.l1_ratio),
                 search.alpha, std::move(path)};
    fitted.converged = fitted.converged && search.converged;
    return fitted;
  }

  // The fields of its model file.

  static void describe_options(auto& archive, auto& options) {
    archive.field("eps", options.eps);
    archive.field("n_alphas", options.n_alphas);
    archive.field("alphas", options.alphas);
    archive.field("cv", options.cv);
    GeneralizedLinearRegressorCV::describe_family_options(archive, options);
  }

  static void describe_state(auto& archive, auto& state) {
    GeneralizedLinearRegressorCV::AnyFamilyModel::describe_state(archive, state);
    archive.statistic_field("alpha", state.alpha);
    archive.field("l1_ratio", state.path.l1_ratio);
    archive.statistic_field("alphas", state.path.alphas);
    archive.statistic_field("deviance_path", state.path.deviances);
    archive.require_size("deviance_path", state.path.deviances.rows(), state.path.alphas.size());
  }
};

}  // namespace regress
