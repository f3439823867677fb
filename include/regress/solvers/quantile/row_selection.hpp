#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "regress/solvers/quantile/problem.hpp"
#include "regress/statistics/order_statistics.hpp"

namespace regress::detail::quantile_regression {

/// A pseudo-random number in [0, 1) that depends only on `key`, from the mixing function of SplitMix64.
inline double hash_to_unit_interval(Index key) {
  std::uint64_t bits = (static_cast<std::uint64_t>(key) + 1) * 0x9E37'79B9'7F4A'7C15;
  bits = (bits ^ bits >> 30U) * 0xBF58'476D'1CE4'E5B9;
  bits = (bits ^ bits >> 27U) * 0x94D0'49BB'1331'11EB;
  return static_cast<double>(static_cast<std::int64_t>(bits >> 11U)) * 0x1p-53;
}

/// The two row subsets of Portnoy and Koenker (1997): a sample that gives an estimate, and a band of rows
/// whose residuals are small enough to change sign between that estimate and the optimum. The L1 norm of a
/// row of A stands for its leverage, so that both contain the rows of rare categories.
template <class Real = double>
class RowSelection {
 public:
  explicit RowSelection(const QuantileProblem<Real>& problem) : problem_(problem) {
    const auto n = static_cast<double>(problem.row_count());
    const auto p = static_cast<double>(problem.column_count());
    // These sizes balance the two solves. The band covers about 2.5 standard errors of the estimate.
    sample_size_ = std::max(std::cbrt(n * n * p), 4 * p);
    band_size_ = 2.5 * n * std::sqrt(p / sample_size_);
    if (uses_sample()) row_norms_ = problem.data.Z.compute_row_norms(problem.factors);
  }

  bool uses_sample() const { return 6 * sample_size_ < static_cast<double>(problem_.row_count()); }
  double band_size() const { return uses_sample() ? band_size_ : static_cast<double>(problem_.row_count()); }

  /// The weights of an importance sample, which are 0 for the rows outside it.
  Vec draw_sample_weights() const {
    const Vec& weights = problem_.data.weights;
    const double factor = sample_size_ / dot(weights.data(), row_norms_.data(), weights.size());
    Vec sample_weights = make_zeros(weights.size());
    for (Index i = 0; i < weights.size(); ++i) {
      const double probability = factor * weights[i] * row_norms_[i];
      if (hash_to_unit_interval(-i - 1) < probability)
        sample_weights[i] = weights[i] / std::min(probability, 1.0);
    }
    return sample_weights;
  }

  /// Marks about `count` rows with the smallest residuals, relative to their standard errors.
  void mark_band(const Vec& residuals, double count, SignedVector<char>& is_marked) const {
    const Index n = residuals.size();
    const double fraction = count / static_cast<double>(n);
    if (fraction > 0.6) return static_cast<void>(std::fill_n(is_marked.data(), n, 1));
    const auto compute_score = [&](Index i) { return residuals[i] * residuals[i] / row_norms_[i]; };
    std::vector<double> scores(static_cast<std::size_t>(std::min<Index>(n, 8192)));
    for (Index k = 0; double& score : scores)
      score = compute_score(static_cast<Index>(hash_to_unit_interval(k++) * static_cast<double>(n)));
    const double threshold = quantile(scores, fraction);
    for (Index i = 0; i < n; ++i) is_marked[i] |= static_cast<char>(compute_score(i) <= threshold);
  }

 private:
  const QuantileProblem<Real>& problem_;
  double sample_size_ = 0;
  double band_size_ = 0;
  Vec row_norms_;
};

}  // namespace regress::detail::quantile_regression
