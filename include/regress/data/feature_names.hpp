#pragma once

#include "regress/data/input.hpp"

namespace regress::detail {

/// "x0", "x1" and so on.
inline Names make_default_names(Index count) {
  Names names;
  for (Index j = 0; j < count; ++j) names.push_back(concat("x", j));
  return names;
}

/// The input feature names: `input_features` if given, else those seen in `fit`, else the default names.
inline Names resolve_input_names(ErrorContext context, const Features& fitted,
                                 const Names& input_features = {}) {
  if (input_features.empty()) return fitted.names.empty() ? make_default_names(fitted.count) : fitted.names;
  if (std::ssize(input_features) != fitted.count) {
    fail(context, "input_features has ", input_features.size(), " names but the estimator was fitted on ",
         fitted.count, " columns");
  }
  return input_features;
}

}  // namespace regress::detail
