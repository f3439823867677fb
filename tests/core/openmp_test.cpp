#include "regress/core/openmp.hpp"

#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

#include "regress/linear/ridge.hpp"
#include "regress/numeric/serial_product.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/random_data.hpp"
#include "support/threads.hpp"

namespace openmp_test {

using namespace regress;

/// Predictions of a fit that has parallel passes, and of one whose X is a product with a large depth.
Vec compute_predictions() {
  const auto [X, y] = test::make_linear_problem(1, 6000, 30);
  test::Random random(2);
  const Mat left = test::draw_gaussian(random, 100, 1500);
  const Mat right = test::draw_gaussian(random, 1500, 24);
  Vec predictions(6100);
  predictions << Ridge{}.fit(X, y).predict(X), Ridge{}.fit(left * right, y.head(100)).predict(left * right);
  return predictions;
}

/// Overrides Eigen's thread count for its lifetime.
struct EigenThreadCount {
  explicit EigenThreadCount(int thread_count) { Eigen::setNbThreads(thread_count); }
  EigenThreadCount(const EigenThreadCount&) = delete;
  EigenThreadCount& operator=(const EigenThreadCount&) = delete;
  ~EigenThreadCount() { Eigen::setNbThreads(0); }
};

TEST_CASE("results do not depend on Eigen::setNbThreads, which is not modified") {
  const Vec expected = test::run_with_threads(1, compute_predictions);
  CHECK(test::have_same_bits(test::run_with_threads(3, compute_predictions), expected));
  const EigenThreadCount setting(2);
  const int thread_count = Eigen::nbThreads();
  CHECK(test::have_same_bits(test::run_with_threads(1, compute_predictions), expected));
  CHECK(test::have_same_bits(test::run_with_threads(3, compute_predictions), expected));
  CHECK(Eigen::nbThreads() == thread_count);
}

TEST_CASE("add_serial_product matches the coefficient-wise product in every storage order") {
  test::Random random(3);
  const Mat A = test::draw_gaussian(random, 30, 30);
  const auto check = [](const auto& left, const auto& right) {
    Mat C = Mat::Ones(left.rows(), right.cols());
    detail::add_serial_product(detail::writable(C), left, right, -2.0);
    CHECK(test::relative_error(C, Mat(1 - 2 * left.lazyProduct(right).array())) < 1e-14);
  };
  check(A.topRows(7), A.leftCols(9));
  check(A.leftCols(7).transpose(), A.topRows(9).transpose());
  check(A.row(1).transpose(), A.row(2));
  check(A.topRows(1), A);
  check(A, A.leftCols(1));
}

// ThreadSanitizer does not support fork in a multithreaded process.
#if !defined(_WIN32) && !defined(__SANITIZE_THREAD__)
TEST_CASE("a forked child computes the same results as its parent") {
  constexpr unsigned timeout_seconds = 120;
  const Vec expected = test::run_with_threads(2, compute_predictions);
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    alarm(timeout_seconds);
    const bool is_equal = test::have_same_bits(test::run_with_threads(2, compute_predictions), expected);
    Eigen::setNbThreads(2);
    _exit(is_equal && test::have_same_bits(compute_predictions(), expected) ? 0 : 1);
  }
  int status = -1;
  REQUIRE(waitpid(child, &status, 0) == child);
  CHECK(status == 0);
}
#endif

}  // namespace openmp_test
