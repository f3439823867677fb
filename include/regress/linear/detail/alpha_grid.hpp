#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "regress/core/option_checks.hpp"
#include "regress/data/dataset.hpp"

namespace regress::detail {

/// The alphas that the options `alphas`, `n_alphas` and `eps` specify.
class AlphaGrid {
 public:
  /// Throws if an option is invalid.
  AlphaGrid(const Dataset& data, const auto& options)
      : listed_(options.alphas),
        count_(listed_.empty() ? options.n_alphas : std::ssize(listed_)),
        eps_(options.eps) {
    for (std::size_t k = 0; k < listed_.size(); ++k) {
      require_non_negative(data.context, concat("alphas[", k, "]"), listed_[k]);
    }
    require_positive(data.context, "n_alphas", count_);
    require_option(data.context, "eps", eps_, eps_ > 0 && eps_ <= 1, "above 0 and at most 1");
    check_allocation_size(data.context, "the path's coefficients", count_,
                          std::max<Index>(data.X.cols(), 64));
    std::sort(listed_.begin(), listed_.end(), std::greater<>());
  }

  Index size() const { return count_; }

  /// In descending order. Unless they are listed, they are a geometric sequence from `compute_max_alpha()`.
  std::vector<double> make_alphas(ErrorContext context, const auto& compute_max_alpha) const {
    if (!listed_.empty()) return listed_;
    const double max_alpha = compute_max_alpha();
    if (!is_finite(max_alpha)) fail(context, "the largest alpha overflows; scale X or y down");
    constexpr double fallback_alpha = 1e-15;  // For data on which every alpha gives zero coefficients.
    std::vector<double> grid(static_cast<std::size_t>(count_), max_alpha > 0 ? max_alpha : fallback_alpha);
    for (Index k = 1; k < count_ && max_alpha > 0; ++k) {
      grid.data()[k] *= std::pow(eps_, static_cast<double>(k) / static_cast<double>(count_ - 1));
    }
    return grid;
  }

 private:
  std::vector<double> listed_;
  Index count_;
  double eps_;
};

}  // namespace regress::detail
