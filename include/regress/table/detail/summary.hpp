#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <string_view>
#include <vector>

#include "regress/statistics/order_statistics.hpp"
#include "regress/table/detail/column.hpp"

namespace regress::detail {

inline constexpr std::array<std::string_view, 8> summary_names{"count", "mean", "std", "min",
                                                               "25%",   "50%",  "75%", "max"};

/// The statistics of `summary_names`, over the values that are not missing.
template <class Real>
std::array<double, summary_names.size()> compute_summary(const Vector<Real>& column) {
  std::vector<Real> values(column.data(), column.data() + column.size());
  std::erase_if(values, [](const double& value) { return is_nan(value); });
  const auto count = static_cast<double>(values.size());
  std::array<double, summary_names.size()> summary{count};
  std::fill(summary.begin() + 1, summary.end(), missing_number);
  if (values.empty()) return summary;

  Eigen::Map<Vector<Real>> deviations(values.data(), std::ssize(values));
  summary[3] = deviations.minCoeff();
  for (std::size_t k = 1; k <= 3; ++k) summary[3 + k] = quantile(values, static_cast<double>(k) / 4);
  summary[7] = deviations.maxCoeff();

  // Summing about the median keeps the digits of a column that lies far from zero.
  const double median = is_finite(summary[5]) ? summary[5] : 0;
  deviations.array() -= median;
  const double shift = deviations.mean();
  deviations.array() -= shift;
  summary[1] = median + shift;
  if (count > 1) summary[2] = deviations.blueNorm() / std::sqrt(count - 1);
  return summary;
}

}  // namespace regress::detail
