#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "regress/core/random.hpp"
#include "regress/tree/detail/boosting/feature_options.hpp"

namespace regress::detail::boosting {

/// Selects the features that a node searches, under the options `interaction_cst` and `max_features`.
template <class Real = double>
class FeatureSampler {
 public:
  FeatureSampler(const SignedVector<Indices>& groups, Index feature_count, double fraction, Random& random)
      : groups_(groups), feature_count_(feature_count), fraction_(fraction), random_(random) {}

  /// The interaction groups that are allowed at the root.
  Indices get_root_groups() const { return make_iota(groups_.size()); }

  /// The groups that are allowed below a split on `feature`.
  Indices restrict_groups(Indices allowed_groups, Index feature) const {
    std::erase_if(allowed_groups,
                  [&](Index group) { return std::ranges::count(groups_[group], feature) == 0; });
    return allowed_groups;
  }

  FeatureMask select_features(const Indices& allowed_groups) {
    FeatureMask mask(feature_count_, groups_.empty() ? 1 : 0);
    for (const Index group : allowed_groups) {
      for (const Index j : groups_[group]) mask[j] = 1;
    }
    if (fraction_ == 1) return mask;
    Indices features;
    for (Index j = 0; j < feature_count_; ++j) {
      if (mask[j] != 0) features.push_back(j);
    }
    random_.shuffle(features);
    const auto count = static_cast<std::size_t>(std::ceil(fraction_ * static_cast<double>(features.size())));
    for (std::size_t k = count; k < features.size(); ++k) mask[features[k]] = 0;
    return mask;
  }

 private:
  const SignedVector<Indices>& groups_;
  Index feature_count_;
  double fraction_;
  Random& random_;
};

}  // namespace regress::detail::boosting
