// Judges a model of fuel economy: prints its summary and diagnostics, and writes plots to the current folder.

#include <iostream>
#include <regress/csv.hpp>
#include <regress/plot.hpp>
#include <regress/regress.hpp>

namespace {

using regress::Mat;
using regress::Plot;
using regress::Table;
using regress::Vec;

void judge_least_squares(const Table& X, const Vec& mpg) {
  const regress::OlsResult fit = regress::ols(X, mpg);
  const regress::Diagnostics checks = regress::diagnostics(fit, X, mpg);
  std::cout << fit.summary() << "\nLargest variance inflation: " << checks.vif.maxCoeff()
            << "\nBreusch-Pagan p value: " << checks.breusch_pagan.pvalue << '\n';

  const Vec predicted = fit.predict(X);
  regress::plot_residuals(mpg, predicted,
                          {.title = "A linear model misses a curve", .xlabel = "Predicted mpg"})
      .save("residuals.svg");
  regress::kdeplot(mpg, predicted, {.title = "Actual and predicted economy", .xlabel = "Miles per gallon"})
      .save("distribution.svg");
  regress::qqplot(checks.studentized_residuals, {.title = "Normal Q-Q", .ylabel = "Studentized residual"})
      .save("qq.svg");
}

void compare_models(const Vec& power, const Vec& mpg) {
  const regress::PlotOptions axes{
      .title = "Fuel economy falls with power", .xlabel = "Horsepower", .ylabel = "Miles per gallon"};
  regress::regplot(power, mpg, axes, {.degree = 2}).save("regression.svg");

  const Vec grid = Vec::LinSpaced(200, power.minCoeff(), power.maxCoeff());
  Plot(axes)
      .scatter(power, mpg, "Cars")
      .line(grid, regress::LinearRegression{}.fit(power, mpg).predict(grid), "Linear")
      .line(grid, regress::SVR{}.fit(power, mpg).predict(grid), "SVR")
      .line(grid, regress::RandomForestRegressor{}.fit(power, mpg).predict(grid), "Random forest")
      .save("models.svg");
}

void follow_penalties(const Mat& scaled, const regress::Names& names, const Vec& mpg) {
  const regress::Path lasso = regress::lasso_path(scaled, mpg);
  Plot({.title = "Lasso path", .xlabel = "Alpha", .ylabel = "Coefficient", .log_x = true})
      .lines(lasso.alphas, lasso.coefs, names)
      .save("path.svg");

  Vec ridge_norms(lasso.alphas.size());
  for (regress::Index k = 0; k < lasso.alphas.size(); ++k) {
    ridge_norms[k] = regress::Ridge({.alpha = lasso.alphas[k]}).fit(scaled, mpg).coef().lpNorm<1>();
  }
  Plot({.title = "Shrinkage", .xlabel = "Alpha", .ylabel = "L1 norm of the coefficients", .log_x = true})
      .line(lasso.alphas, ridge_norms, "Ridge")
      .line(lasso.alphas, lasso.coefs.cwiseAbs().rowwise().sum(), "Lasso")
      .save("shrinkage.svg");
}

void follow_descent(const Mat& scaled, const Vec& mpg) {
  const Vec cost = regress::SGDRegressor({.eta0 = 0.002}).fit(scaled, mpg).loss_curve();
  Plot({.title = "Gradient descent", .xlabel = "Epoch", .ylabel = "Cost"})
      .line(Vec::LinSpaced(cost.size(), 1, static_cast<double>(cost.size())), cost)
      .save("cost.svg");
}

}  // namespace

int main() try {
  const Table cars = regress::read_csv(REGRESS_EXAMPLE_DATA).drop({"origin", "name"});
  const Table X = cars.drop({"mpg"});
  const Vec& mpg = cars.vector("mpg");
  const Mat scaled = regress::StandardScaler{}.fit_transform(X);

  regress::heatmap(regress::corrcoef(cars), cars.names(), {.title = "Correlations"}).save("correlations.svg");
  judge_least_squares(X, mpg);
  compare_models(cars.vector("horsepower"), mpg);
  follow_penalties(scaled, X.names(), mpg);
  follow_descent(scaled, mpg);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
