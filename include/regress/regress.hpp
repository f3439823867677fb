#pragma once

// Every model. Files, plots and MPI have entry points of their own: csv.hpp, json.hpp, plot.hpp and mpi.hpp.

#include "regress/compose/multi_output_regressor.hpp"
#include "regress/compose/named_coefficients.hpp"
#include "regress/compose/pipeline.hpp"
#include "regress/compose/transformed_target_regressor.hpp"
#include "regress/inference/diagnostics.hpp"
#include "regress/inference/ols.hpp"
#include "regress/linear/linear_regression.hpp"
#include "regress/linear/polyfit.hpp"
#include "regress/linear/ridge.hpp"
#include "regress/metrics/metrics.hpp"
#include "regress/model_selection/train_test_split.hpp"
#include "regress/neighbors/k_neighbors_regressor.hpp"
#include "regress/neural/mlp_regressor.hpp"
#include "regress/svm/svr.hpp"
#include "regress/preprocessing/polynomial_features.hpp"
#include "regress/preprocessing/standard_scaler.hpp"
#include "regress/table/table.hpp"
#include "regress/tree/decision_tree_regressor.hpp"
#include "regress/tree/random_forest_regressor.hpp"
