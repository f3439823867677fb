#include "regress/tree/hist_gradient_boosting_regressor.hpp"

namespace regress::detail::boosting {

template Ensemble<> fit_ensemble(const Options&, const Dataset&, const Table*);
template Table encode_table(ErrorContext, const Table&, const Features&, const FeatureEncodings&);
template Vec predict_rows(ErrorContext, const Ensemble<>&, const RowSource&);
template double predict_row(ErrorContext, const Ensemble<>&, FunctionRef<Cell(Index)>);

}  // namespace regress::detail::boosting
