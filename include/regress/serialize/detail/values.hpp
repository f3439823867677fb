#pragma once

// How numbers, text, lists and matrices appear in a file.

#include <algorithm>
#include <concepts>
#include <limits>
#include <optional>
#include <utility>

#include "regress/core/finite.hpp"
#include "regress/core/number_list.hpp"
#include "regress/core/seed.hpp"
#include "regress/serialize/detail/archive.hpp"

namespace regress::detail::files {

/// The least specialized overload: an object.
void describe(auto& archive, auto& object) {
  archive.object([&] { describe_fields(archive, object); });
}

inline void describe(Archive& archive, bool& flag) { archive.value(flag); }
inline void describe(Archive& archive, std::string& text) { archive.value(text); }

inline void describe(Archive& archive, double& number) {
  archive.value(number);
  if (archive.rules().finite && !is_finite(number))
    archive.fail(" is ", non_finite_name(number), " but must be finite");
}

template <std::integral Integer>
void describe(Archive& archive, Integer& integer) {
  using Limits = std::numeric_limits<Integer>;
  std::int64_t wide = integer;
  archive.value(wide);
  if (!std::in_range<Integer>(wide))
    archive.fail(" is ", wide, " but must be from ", Limits::min(), " to ", Limits::max());
  integer = static_cast<Integer>(wide);
}

inline void describe(Archive& archive, Seed& seed) {
  std::uint32_t value = seed;
  describe(archive, value);
  seed = value;
}

template <class T>
void describe(Archive& archive, std::optional<T>& content) {
  if (archive.null(!content)) return content.reset();
  describe(archive, content ? *content : content.emplace());
}

template <class T>
void describe(Archive& archive, std::vector<T>& entries) {
  archive.for_each_entry(entries, [&](T& entry, Index) { describe(archive, entry); });
}

inline void describe(Archive& archive, NumberList& list) {
  describe(archive, static_cast<std::vector<double>&>(list));
}

template <class Scalar>
void describe(Archive& archive, Vector<Scalar>& vector) {
  std::vector<Scalar> entries(vector.data(), vector.data() + vector.size());
  describe(archive, entries);
  vector.resize(std::ssize(entries));
  std::copy(entries.begin(), entries.end(), vector.data());
}

/// A list of rows.
template <class Scalar>
void describe(Archive& archive, Matrix<Scalar>& matrix) {
  std::vector<Scalar> row;
  std::vector<Scalar> by_rows;
  Index cols = 0;
  const Index rows = archive.array(matrix.rows(), [&](Index i) {
    row.clear();
    for (Index j = 0; !archive.is_loading() && j < matrix.cols(); ++j) row.push_back(matrix(i, j));
    describe(archive, row);
    if (i == 0) cols = std::ssize(row);
    if (std::ssize(row) != cols) archive.fail(" has ", row.size(), " entries but the first row has ", cols);
    by_rows.insert(by_rows.end(), row.begin(), row.end());
  });
  matrix.resize(rows, cols);
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < cols; ++j) matrix(i, j) = by_rows.data()[i * cols + j];
  }
}

}  // namespace regress::detail::files
