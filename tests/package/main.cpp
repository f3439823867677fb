#include "entry_points.hpp"

regress::LinearRegression<> fit_line(const std::vector<double>& x, const std::vector<double>& y);

int main() {
  const double prediction = fit_line({1, 2, 3}, {3, 5, 7}).predict_one({10.0});
  return std::abs(prediction - 21) < 1e-12 ? 0 : 1;
}
