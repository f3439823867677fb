#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "regress/core/error.hpp"
#include "regress/core/types.hpp"

// The affine maps from the original features to the columns inside a pipeline. An affine step has the member
//
//     Affines get_output_affines(ErrorContext, Affines in) const;
namespace regress::detail {

/// A column holds (feature - shift) / scale, where the feature is the one that the column is named after.
struct Affine {
  double shift = 0;
  double scale = 1;

  bool operator==(const Affine&) const = default;
};

using Affines = std::vector<Affine>;

/// The maps of `count` columns in their original units.
inline Affines make_identity_affines(Index count) { return Affines(static_cast<std::size_t>(count)); }

/// The maps of `count` features that `step` derives from its inputs. Throws if an input is scaled or shifted.
template <class Real = double>
Affines make_derived_affines(ErrorContext context, std::string_view step, const Affines& in, Index count) {
  if (std::any_of(in.begin(), in.end(), [](const Affine& column) { return column != Affine{}; })) {
    fail(context, "Units::original needs affine steps after a scaler, but ", step, " follows one");
  }
  return make_identity_affines(count);
}

template <class Step>
Affines get_step_affines(ErrorContext context, const Step& step, [[maybe_unused]] const Affines& in) {
  if constexpr (requires { step.get_output_affines(context, in); }) {
    return step.get_output_affines(context, in);
  } else {
    fail(context,
         "Units::original needs affine steps, but the pipeline has a step that is not known to be one");
  }
}

}  // namespace regress::detail
