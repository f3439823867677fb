#pragma once

#include <algorithm>
#include <vector>

#include "regress/solvers/irls/links.hpp"
#include "regress/tree/detail/boosting/quantized_trees.hpp"

namespace regress::detail::boosting {

/// A fitted boosted model. It predicts the inverse link of `baseline` plus one leaf value per tree.
template <class Real = double>
struct Ensemble {
  Features features = {};
  FeatureEncodings encodings = {};
  Link link = Link::identity;
  double baseline = 0;
  std::vector<TreeStructure> trees = {};
  QuantizedTrees<Real> quantized_trees = {};  ///< Derived from the members above.
  Vec importances = {};
  Vec train_score = {};
  Vec validation_score = {};

  void quantize_trees() { quantized_trees = {trees, features.count, encodings}; }

  double apply_inverse_link(double sum) const { return irls::LinkFunction{link}.invert(sum).mean.value; }
};

void describe_encodings(auto& archive, auto& ensemble) {
  Index min_feature = 0;
  archive.for_each_entry(ensemble.encodings, [&](auto& encoding, Index) {
    archive.object(
        [&] { describe_feature_encoding(archive, encoding, min_feature, ensemble.features.count); });
    min_feature = encoding.feature + 1;
  });
}

void describe_trees(auto& archive, auto& ensemble) {
  archive.for_each_entry(ensemble.trees, [&](auto& tree, Index) {
    describe_tree(archive, tree, ensemble.features.count,
                  [&](Index feature) { return count_feature_categories(ensemble.encodings, feature); });
    archive.require(tree.accepts_missing_values(), "missing_go_to_left", " is missing or empty");
  });
}

void describe_ensemble(auto& archive, auto& ensemble) {
  archive.custom_field("link", [&] {
    archive.enumeration(ensemble.link,
                        {{Link::identity, "identity"}, {Link::log, "log"}, {Link::logit, "logit"}});
  });
  archive.field("baseline", ensemble.baseline);
  archive.custom_field("encodings", [&] { describe_encodings(archive, ensemble); });
  archive.custom_field("trees", [&] { describe_trees(archive, ensemble); });
  if (archive.is_loading()) {
    ensemble.importances.setZero(ensemble.features.count);
    ensemble.quantize_trees();
  }
  archive.allow_non_finite([&] {
    archive.optional_field("feature_importances", ensemble.importances, true);
    archive.optional_field("train_score", ensemble.train_score, ensemble.train_score.size() > 0);
    archive.optional_field("validation_score", ensemble.validation_score,
                           ensemble.validation_score.size() > 0);
  });
  archive.require_size("feature_importances", ensemble.importances.size(), ensemble.features.count);
}

}  // namespace regress::detail::boosting
