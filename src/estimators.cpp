#include "regress/compose/detail/concatenation.hpp"
#include "regress/estimator/linear_predictor.hpp"
#include "regress/preprocessing/one_hot_encoder.hpp"
#include "regress/preprocessing/polynomial_features.hpp"
#include "regress/preprocessing/simple_imputer.hpp"
#include "regress/preprocessing/standard_scaler.hpp"

namespace regress {

template class OneHotEncoder<double>;
template class StandardScaler<double>;
template class SimpleImputer<double>;
template class PolynomialFeatures<double>;

namespace detail {

template class Concatenation<double>;
template void predict_linear(ErrorContext, const RowSource&, const ConstTile&, const double*, Tile);
template double compute_r2(ErrorContext, const RowSource&, const RowSource&, Weights);
template void require_finite_output(ErrorContext, const RowSource&, Index, const ConstTile&);
template void require_finite_output(ErrorContext, std::span<const double>, std::span<const double>);
template TrainingTable make_training_table(ErrorContext, const Table&);
template TrainingTable make_training_table(ErrorContext, const RowSource&);
template Table make_prediction_table(ErrorContext, const Table&, const Features&);
template Table make_prediction_table(ErrorContext, const RowSource&, const Features&);
template void copy_part_output(ErrorContext, const RowSource&, const PartColumns&, bool, Mat&);
template void require_finite_step_output(ErrorContext, const RowSource&, const RowSource&);

}  // namespace detail
}  // namespace regress
