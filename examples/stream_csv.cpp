// Fits a CSV file of any size in a few megabytes: `stream_csv file.csv target features...`.

#include <iostream>
#include <regress/compose/named_coefficients.hpp>
#include <regress/core/progress_bar.hpp>
#include <regress/csv.hpp>
#include <regress/linear/linear_regression.hpp>
#include <regress/linear/moments.hpp>

int main(int argc, char** argv) try {
  regress::Names arguments(argv + 1, argv + argc);
  if (arguments.empty()) arguments = {REGRESS_EXAMPLE_DATA, "mpg", "weight", "year"};
  if (arguments.size() < 3) throw regress::InvalidArgument("usage: stream_csv file.csv target features...");
  const regress::Names columns(arguments.begin() + 1, arguments.end());
  const regress::Names features(arguments.begin() + 2, arguments.end());

  // Each chunk is summed into the moments, and then forgotten.
  regress::CsvReader reader(arguments[0]);
  regress::Moments moments;
  regress::ProgressBar bar;
  for (const regress::Table& chunk : reader) {
    const regress::Table complete = chunk.dropna(columns);
    moments.add(complete.select(features), complete.vector(columns[0]));
    bar(reader.progress());
  }

  const auto model = regress::LinearRegression{}.fit(moments);
  std::cout << moments.rows() << " complete rows, intercept " << model.intercept() << '\n'
            << regress::named_coefficients(model) << '\n';
} catch (const regress::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
