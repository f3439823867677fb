#include "regress/numeric/products.hpp"

#include "support/compare.hpp"
#include "support/random_data.hpp"
#include "support/widths.hpp"

using namespace regress;

TEST_CASE("products match Eigen's for every shape and vector width") {
  test::for_each_width([] {
    test::Random random(1);
    for (int trial = 0; trial < 150; ++trial) {
      const Index m = 1 + random.draw_index(trial % 10 == 0 ? 300 : 40);
      const Index n = 1 + random.draw_index(15);
      const Index depth = 1 + random.draw_index(trial % 2 == 0 ? 300 : 12);
      CAPTURE(m, n, depth);
      const Mat A = test::draw_gaussian(random, depth, m);
      const Mat B = test::draw_gaussian(random, depth, n);
      const Mat initial = test::draw_gaussian(random, m, n);
      const Mat At = A.transpose();
      const Mat Bt = B.transpose();
      const Mat product = At.lazyProduct(B);

      Mat C = initial;
      detail::add_cross_product(detail::writable(C), detail::view(A), detail::view(B));
      CHECK(test::relative_error(C, initial + product) < 1e-13);
      C = initial;
      detail::add_cross_product(detail::writable(C), detail::view(A), detail::view(B), detail::Part::lower);
      CHECK(test::relative_error(C.triangularView<Eigen::Lower>(),
                                 (initial + product).triangularView<Eigen::Lower>()) < 1e-13);
      detail::multiply(detail::writable(C), At, B);
      CHECK(test::relative_error(C, product) < 1e-13);
      C = initial;
      detail::multiply(detail::writable(C), A.transpose(), Bt.transpose(), detail::Update::subtract);
      CHECK(test::relative_error(C, initial - product) < 1e-13);
    }
  });
}

TEST_CASE("products in float match those in double for every shape and vector width") {
  test::for_each_width([] {
    test::Random random(2);
    for (int trial = 0; trial < 60; ++trial) {
      const Eigen::MatrixXf A =
          test::draw_gaussian(random, 1 + random.draw_index(150), 1 + random.draw_index(140)).cast<float>();
      const Eigen::MatrixXf B = test::draw_gaussian(random, A.cols(), 1 + random.draw_index(8)).cast<float>();
      Eigen::MatrixXf C(A.rows(), B.cols());
      using Out = Eigen::Map<Eigen::MatrixXf, Eigen::Unaligned, Eigen::OuterStride<>>;
      detail::multiply(Out(C.data(), C.rows(), C.cols(), C.rows()), A, B);
      CHECK(test::relative_error(C.cast<double>(), A.cast<double>().lazyProduct(B.cast<double>())) < 1e-5);
    }
  });
}
