#pragma once

#include <concepts>
#include <initializer_list>
#include <vector>

#include "regress/data/dataset.hpp"
#include "regress/linear/path.hpp"
#include "regress/solvers/solution.hpp"

namespace regress::detail {

/// The overloads `(X, y[, sample_weight][, options])` of a path function. `Solver` has a `name`, and `static
/// Path solve(const Dataset&, const PathOptions&)`.
template <class Solver>
struct PathFunction {
  template <class XData = BracedRows, class YData = std::vector<double>>
  Path operator()(const XData& X, const YData& y, const PathOptions& options = {}) const {
    return (*this)(X, y, Weights{}, options);
  }

  template <class XData = BracedRows, class YData = std::vector<double>,
            class WData = std::initializer_list<double>>
    requires(!std::same_as<WData, PathOptions>)
  Path operator()(const XData& X, const YData& y, const WData& sample_weight,
                  const PathOptions& options = {}) const {
    const ErrorContext context{Solver::name};
    Path path = Solver::solve(*DatasetInput(context, X, y, forward_weights(sample_weight)), options);
    check_finite_coefs(context, path.coefs.data(), path.coefs.size());
    return path;
  }

 private:
  /// A non-empty braced list is the weights; `{}` means no weights.
  template <class WData>
  static decltype(auto) forward_weights(const WData& sample_weight) {
    if constexpr (std::same_as<WData, std::initializer_list<double>>) {
      return sample_weight.size() > 0 ? Weights(sample_weight) : Weights();
    } else {
      return sample_weight;
    }
  }
};

}  // namespace regress::detail
