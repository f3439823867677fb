// Each branch is a mistake that users make. Its comment is a part of the first error that it must get.

#include <list>
#include <regress/compose/multi_output_regressor.hpp>
#include <regress/compose/pipeline.hpp>

using namespace regress;

struct Mean {
  void fit(const Mat& X, const Vec& y);
  Vec predict(const Mat& X) const;
};

struct PredictIsNotConst {
  void fit(const Mat& X, const Vec& y);
  Vec predict(const Mat& X);
};

struct HasNoFit {
  Mat transform(const Mat& X) const;
};

#if defined(REGRESSOR_IN_THE_MIDDLE)  // a regressor can only be the last step
const auto model = make_pipeline(Mean{}, Mean{});

#elif defined(TRANSFORMER_WITHOUT_FIT)  // a step must be copyable, with fit(X) and transform(X) const
const auto model = make_pipeline(HasNoFit{}, Mean{});

#elif defined(PREDICT_IS_NOT_CONST)  // a regressor must be copyable, with fit(X, y) and predict(X) const
const MultiOutputRegressor model(PredictIsNotConst{});

#elif defined(UNSUPPORTED_DATA)  // data must be an Eigen matrix or vector
const auto model = make_pipeline(Mean{}).fit(std::list<double>{1, 2}, {1, 2});

#elif defined(INTEGER_SCALAR)  // Scalar must be float or double
#include <regress/linear/ridge.hpp>
const Ridge<int> model;

#elif defined(CROSS_VALIDATION_ON_MOMENTS)  // Lasso and ElasticNet can be fitted from Moments
#include <regress/linear/moments.hpp>
#include <regress/linear/ridge_cv.hpp>
const auto model = RidgeCV{}.fit(Moments{});

#elif defined(TRANSFORMER_WITH_TARGET)  // a transformer takes no y
#include <regress/preprocessing/standard_scaler.hpp>
const Mat scaled = StandardScaler{}.fit_transform(Mat::Ones(3, 1), Vec::Ones(3));

#elif defined(TRANSFORMER_WITH_BRACED_TARGET)  // a transformer takes no y
#include <regress/preprocessing/standard_scaler.hpp>
const auto scaler = StandardScaler{}.fit({1, 2, 3}, {1, 1, 100});

#elif defined(TRANSFORMER_PIPELINE_WITH_TARGET)  // a transformer takes no y
#include <regress/preprocessing/standard_scaler.hpp>
const auto steps = make_pipeline(StandardScaler{}).fit(Mat::Ones(3, 1), std::vector{1, 1, 100});
#endif
