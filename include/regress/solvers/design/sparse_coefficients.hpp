#pragma once

#include <vector>

#include "regress/core/attributes.hpp"
#include "regress/core/types.hpp"

namespace regress::detail {

/// A coefficient vector that is zero outside `columns`.
struct SparseCoefficients {
  Indices columns = {};
  std::vector<double> values = {};

  Index size() const { return std::ssize(columns); }
  Index column(Index k) const { return columns[static_cast<std::size_t>(k)]; }
  double value(Index k) const { return values[static_cast<std::size_t>(k)]; }

  REGRESS_NOINLINE void add(Index new_column, double new_value) {
    columns.push_back(new_column);
    values.push_back(new_value);
  }

  void remove(Index k) {
    columns.erase(columns.begin() + k);
    values.erase(values.begin() + k);
  }

  /// Writes the nonzero coefficients to `dense`, whose elements are `stride` apart.
  void scatter(double* dense, Index stride = 1) const {
    for (Index k = 0; k < size(); ++k) dense[column(k) * stride] = value(k);
  }
};

}  // namespace regress::detail
