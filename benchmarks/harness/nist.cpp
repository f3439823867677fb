// Reads "rows columns intercept degree" and then the rows [y X]. Writes the parameters, the constant first:
// those of polyfit if there is a degree, and otherwise those of LinearRegression.

#include <iostream>
#include <regress/linear/linear_regression.hpp>
#include <regress/linear/polyfit.hpp>

int main() {
  regress::Index rows = 0;
  regress::Index cols = 0;
  regress::Index degree = 0;
  bool intercept = true;
  std::cin >> rows >> cols >> intercept >> degree;
  regress::Mat data(rows, cols + 1);
  for (double& value : data.reshaped<Eigen::RowMajor>()) std::cin >> value;

  std::cout.precision(17);
  if (degree > 0) {
    std::cout << regress::polyfit(data.col(1), data.col(0), degree).coefficients().reverse() << '\n';
    return 0;
  }
  const auto model =
      regress::LinearRegression({.fit_intercept = intercept}).fit(data.rightCols(cols), data.col(0));
  if (intercept) std::cout << model.intercept() << '\n';
  std::cout << model.coef() << '\n';
  return 0;
}
