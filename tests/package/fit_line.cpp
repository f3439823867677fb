#include "entry_points.hpp"

regress::LinearRegression<> fit_line(const std::vector<double>& x, const std::vector<double>& y) {
  return regress::LinearRegression{}.fit(x, y);
}
