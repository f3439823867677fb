#pragma once

#include <cmath>
#include <concepts>
#include <optional>
#include <tuple>
#include <utility>

#include "regress/core/option_checks.hpp"
#include "regress/core/random.hpp"
#include "regress/core/seed.hpp"
#include "regress/data/take_rows.hpp"

namespace regress {

/// A fraction of the rows, as in `0.2`, or a number of rows, as in `50`.
struct SplitSize {
  double value;
  bool is_count;

  template <detail::Number Size>
  SplitSize(Size size) : value(static_cast<double>(size)), is_count(std::integral<Size>) {}
};

struct TrainTestSplitOptions {
  std::optional<SplitSize> test_size = {};   ///< By default the complement of `train_size`, or else 0.25.
  std::optional<SplitSize> train_size = {};  ///< By default the complement of `test_size`.
  Seed random_state = 0;
  bool shuffle = true;  ///< If false, the test rows follow the training rows.
};

namespace detail {

/// `size` as a row count, which may be fractional.
inline double to_row_count(ErrorContext context, std::string_view name, SplitSize size, Index count) {
  const auto rows = static_cast<double>(count);
  require_option(context, name, size.value, size.value > 0 && size.value < (size.is_count ? rows : 1),
                 concat("a fraction between 0 and 1, or a count below the ", count, " rows"));
  return size.is_count ? size.value : size.value * rows;
}

/// The training rows and the test rows.
template <class Real = double>
std::pair<Indices, Indices> split_rows(ErrorContext context, Index count, TrainTestSplitOptions options) {
  if (!options.test_size && !options.train_size) options.test_size = 0.25;
  Index test = 0;
  if (options.test_size)
    test = static_cast<Index>(std::ceil(to_row_count(context, "test_size", *options.test_size, count)));
  Index train = count - test;
  if (options.train_size)
    train = static_cast<Index>(to_row_count(context, "train_size", *options.train_size, count));
  if (!options.test_size) test = count - train;
  if (train == 0 || train + test > count) {
    fail(context, "test_size and train_size request ", train, " training and ", test, " test rows out of ",
         count, "; each part needs a row, and they must not overlap");
  }

  Indices order = make_iota(count);
  if (options.shuffle) Random(options.random_state).shuffle(order);
  const auto slice = [&](Index first, Index size) {
    return Indices(order.begin() + first, order.begin() + first + size);
  };
  return {slice(options.shuffle ? test : 0, train), slice(options.shuffle ? 0 : train, test)};
}

template <class First, class... Others>
auto split_arguments(const TrainTestSplitOptions& options, const First& X, const Others&... others) {
  const ErrorContext context{"train_test_split"};
  if (((count_rows(others) != count_rows(X)) || ...)) {
    fail(context, "the arguments are ", format_data_shape(X), concat(" and ", format_data_shape(others))...,
         "; they must have the same number of rows");
  }
  const std::pair<Indices, Indices> rows = split_rows(context, count_rows(X), options);
  const auto split = [&](const auto& data) {
    const auto& values = prepare_row_access(data);
    return std::tuple(take_rows(values, rows.first), take_rows(values, rows.second));
  };
  return std::tuple_cat(split(X), split(others)...);
}

}  // namespace detail

/// Splits rows at random into a training part and a test part: the same rows as scikit-learn for the same
/// seed.
///
///     auto [X_train, X_test, y_train, y_test] = train_test_split(X, y, {.test_size = 0.2});
///
/// The result is a `std::tuple` with two copies per argument, each in the form of that argument.
template <detail::HasRows XData, detail::HasRows YData>
auto train_test_split(const XData& X, const YData& y, const TrainTestSplitOptions& options = {}) {
  return detail::split_arguments(options, X, y);
}

/// The same for one argument, such as a whole `Table`.
template <detail::HasRows Data>
auto train_test_split(const Data& data, const TrainTestSplitOptions& options = {}) {
  return detail::split_arguments(options, data);
}

/// The same for three, such as X, y and the weights.
template <detail::HasRows XData, detail::HasRows YData, detail::HasRows Other>
auto train_test_split(const XData& X, const YData& y, const Other& other,
                      const TrainTestSplitOptions& options = {}) {
  return detail::split_arguments(options, X, y, other);
}

}  // namespace regress
