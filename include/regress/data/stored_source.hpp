#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "regress/core/signed_index.hpp"
#include "regress/data/adapters.hpp"

namespace regress::detail {

/// Returns the column names of a source. They are built on demand, since few fits need them.
using NamesProvider = std::function<Names()>;

/// Computed columns, with the rounding error of each. It owns the values.
class StoredSource : public TileSource {
 public:
  /// Moving a matrix keeps its address, so the view of `values` stays valid.
  template <class Real = double>
  StoredSource(Matrix<Real> values, std::vector<Rounding> roundings, NamesProvider get_names = {})
      : TileSource(view(values)),
        values_(std::move(values)),
        roundings_(std::move(roundings)),
        get_names_(std::move(get_names)) {}

  Rounding rounding(Index col) const override { return SignedSpan(roundings_)[col]; }
  Names names() const override { return get_names_ ? get_names_() : Names{}; }

 private:
  Mat values_;
  std::vector<Rounding> roundings_;
  NamesProvider get_names_;
};

inline std::vector<Rounding> get_roundings(const RowSource& source) {
  std::vector<Rounding> roundings;
  roundings.reserve(static_cast<std::size_t>(source.cols()));
  for (Index j = 0; j < source.cols(); ++j) roundings.push_back(source.rounding(j));
  return roundings;
}

}  // namespace regress::detail
