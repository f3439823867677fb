#pragma once

#include "regress/data/dataset.hpp"

namespace regress::detail {

/// One pass of data through a pipeline. A step that stores its output in a form of its own has the member
/// `visit_output(pass, X, visitor)`, which returns `visitor(output)` for a `RowSource` or a `Table`.
struct PipelinePass {
  ErrorContext context;
  bool is_fitting = false;
  Weights weights = {};
  Indices* column_counts = nullptr;  ///< Receives the number of columns after each step that is fitted.
};

}  // namespace regress::detail
