#include "regress/data/sample_weight.hpp"

#include <array>
#include <vector>

#include "regress/compose/pipeline.hpp"
#include "regress/linear/ridge.hpp"
#include "regress/preprocessing/standard_scaler.hpp"
#include "support/catch.hpp"

namespace sample_weight_test {
using namespace regress;

TEST_CASE("SampleWeight owns a copy of every vector form") {
  const Vec expected{{1, 1, 2}};
  const int count = 2;
  for (const SampleWeight& weights :
       {SampleWeight({1, 1.0, count}), SampleWeight{1, 1, 2}, SampleWeight(std::vector{1, 1, 2}),
        SampleWeight(std::array{1.0F, 1.0F, 2.0F}), SampleWeight(Eigen::RowVector3d(1, 1, 2)),
        SampleWeight(Vec(2 * expected) / 2), SampleWeight{expected}}) {
    CHECK(weights.values() == expected);
  }
  CHECK(SampleWeight({2}).values() == Vec::Constant(1, 2));
  CHECK_ERROR(SampleWeight(Mat::Ones(3, 2)), InvalidArgument, "sample_weight is 3 x 2 but must be a vector");
}

TEST_CASE("transformers and regressors accept SampleWeight") {
  const Vec x{{1, 2, 5}};
  const Vec y{{3, 1, 4}};
  const SampleWeight weights({1, 1, 2});
  CHECK(StandardScaler{}.fit(x, weights).mean()[0] == 3.25);
  CHECK(make_pipeline(StandardScaler{}).fit(x, weights).final_step().mean()[0] == 3.25);
  CHECK(Ridge{}.fit(x, y, weights).coef() == Ridge{}.fit(x, y, {1, 1, 2}).coef());
}

}  // namespace sample_weight_test
