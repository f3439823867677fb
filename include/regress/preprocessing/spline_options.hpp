#pragma once

#include <initializer_list>
#include <vector>

#include "regress/data/input.hpp"
#include "regress/preprocessing/detail/b_spline.hpp"

namespace regress {

/// Knots at equal distances from a column's minimum to its maximum, or at equally spaced quantiles.
enum class Knots { uniform, quantile };

/// The treatment of NaN: an error, or 0 in all output columns of that input.
enum class HandleMissing { error, zeros };

/// A rule for the knots, or their positions: a matrix with one column per feature, or a vector for one
/// feature.
struct SplineKnots {
  Knots rule = Knots::uniform;
  std::vector<std::vector<double>> positions = {};  ///< For each feature. Empty if `rule` applies.

  SplineKnots() = default;
  SplineKnots(Knots knot_rule) : rule(knot_rule) {}
  SplineKnots(std::initializer_list<double> values) : positions(1, values) {}

  template <detail::DenseData Data>
  SplineKnots(const Data& values) {
    const detail::Input input({"SplineTransformer"}, "knots", values);
    const auto matrix = detail::materialize_unchecked<Mat>(*input);
    for (Index j = 0; j < matrix.cols(); ++j)
      positions.emplace_back(detail::column(matrix, j), detail::column(matrix, j) + matrix.rows());
  }
};

struct SplineTransformerOptions {
  Index n_knots = 5;  ///< Including both ends of the range. It is ignored if `knots` has positions.
  Index degree = 3;
  SplineKnots knots = Knots::uniform;
  Extrapolation extrapolation = Extrapolation::constant;
  bool include_bias = true;  ///< If false, each feature's last function is omitted.
  HandleMissing handle_missing = HandleMissing::error;
};

namespace detail::files {

void describe(auto& archive, Extrapolation& extrapolation) {
  archive.enumeration(extrapolation, {{Extrapolation::error, "error"},
                                      {Extrapolation::constant, "constant"},
                                      {Extrapolation::linear, "linear"},
                                      {Extrapolation::continue_, "continue"},
                                      {Extrapolation::periodic, "periodic"}});
}

void describe(auto& archive, HandleMissing& handling) {
  archive.enumeration(handling, {{HandleMissing::error, "error"}, {HandleMissing::zeros, "zeros"}});
}

void describe(auto& archive, Knots& rule) {
  archive.enumeration(rule, {{Knots::uniform, "uniform"}, {Knots::quantile, "quantile"}});
}

}  // namespace detail::files
}  // namespace regress
