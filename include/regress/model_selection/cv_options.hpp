#pragma once

#include <optional>

#include "regress/core/progress.hpp"
#include "regress/model_selection/cv.hpp"
#include "regress/model_selection/scorer.hpp"

namespace regress {

/// The optional arguments of `cross_val_score`, `cross_val_predict` and `grid_search`, by name.
struct CvOptions {
  Cv cv = {};
  std::optional<Scorer> scoring = {};  ///< By default, the model's `score`.
  std::optional<Vec> sample_weight = {};
  bool parallel = true;  ///< Set it to false if copies of the model or scorer cannot run concurrently.
  ProgressCallback progress = {};  ///< Counts the fits.
};

}  // namespace regress
