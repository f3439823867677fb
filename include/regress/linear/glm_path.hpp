#pragma once

#include <concepts>
#include <optional>
#include <vector>

#include "regress/data/offset.hpp"
#include "regress/linear/detail/glm_path.hpp"

namespace regress {

/// The fields of `PathOptions` and of `GeneralizedLinearRegressorOptions`.
struct GlmPathOptions {
  Family family = Family::gaussian;
  Link link = Link::automatic;
  double l1_ratio = 1;
  NumberList alphas = {};  ///< In any order. If empty, `n_alphas` and `eps` make a grid.
  Index n_alphas = 100;
  double eps = 1e-3;  ///< The ratio of the smallest alpha of the grid to the largest.
  bool fit_intercept = true;
  double power = 1.5;
  std::optional<double> theta = {};
  Index max_iter = 200;  ///< For each alpha.
  double tol = 1e-10;
  bool allow_unconverged = false;
  ProgressCallback progress = {};  ///< Counts alphas.
  NumberList penalty_factors = {};
};

namespace detail {

struct GlmPathFunction {
  template <class XData = BracedRows, class YData = std::vector<double>>
  Path operator()(const XData& X, const YData& y, const GlmPathOptions& options = {}) const {
    return compute(X, y, Weights{}, nullptr, options);
  }

  /// The third argument is the weights or an `Offset`.
  template <class XData = BracedRows, class YData = std::vector<double>,
            class Data = std::initializer_list<double>>
    requires(!std::same_as<Data, GlmPathOptions>)
  Path operator()(const XData& X, const YData& y, const Data& values,
                  const GlmPathOptions& options = {}) const {
    if constexpr (std::same_as<Data, Offset>) {
      return compute(X, y, Weights{}, &values, options);
    } else if constexpr (std::same_as<Data, std::initializer_list<double>>) {
      return compute(X, y, values.size() > 0 ? Weights(values) : Weights(), nullptr, options);
    } else {
      return compute(X, y, values, nullptr, options);
    }
  }

  template <class XData = BracedRows, class YData = std::vector<double>, class WData = Weights,
            std::same_as<Offset> OffsetType>
  Path operator()(const XData& X, const YData& y, const WData& sample_weight, const OffsetType& offset,
                  const GlmPathOptions& options = {}) const {
    return compute(X, y, sample_weight, &offset, options);
  }

 private:
  template <class XData>
  static Path compute(const XData& X, const auto& y, const auto& sample_weight, const Offset* offset,
                      const GlmPathOptions& options) {
    const DatasetInput input({"compute_glm_path"}, X, y, sample_weight);
    const Dataset data = *input;
    return fit_glm_path(
        data, offset != nullptr ? validate_offset(data.context, *offset, data.X) : std::span<const double>(),
        {data.context, options}, options.l1_ratio, {data, options}, options.progress);
  }
};

}  // namespace detail

/// `Path compute_glm_path(X, y[, sample_weight][, Offset][, GlmPathOptions])`: the
/// `GeneralizedLinearRegressor` at each of many alphas. Neighboring alphas share their passes over X and
/// their Hessians.
inline constexpr detail::GlmPathFunction compute_glm_path{};

}  // namespace regress
