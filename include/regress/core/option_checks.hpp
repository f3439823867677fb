#pragma once

#include <string_view>

#include "regress/core/error.hpp"
#include "regress/core/finite.hpp"

namespace regress::detail {

/// Throws "`name` is `value` but must be `rule`" unless `value` is finite and `is_valid` is true.
template <class Value>
void require_option(ErrorContext context, std::string_view name, const Value& value, bool is_valid,
                    std::string_view rule) {
  if (!is_finite(static_cast<double>(value))) {
    fail(context, name, " is ", non_finite_name(static_cast<double>(value)), " but must be finite and ",
         rule);
  }
  if (!is_valid) fail(context, name, " is ", value, " but must be ", rule);
}

template <class Value>
void require_non_negative(ErrorContext context, std::string_view name, const Value& value) {
  require_option(context, name, value, value >= 0, "at least 0");
}

template <class Value>
void require_positive(ErrorContext context, std::string_view name, const Value& value) {
  require_option(context, name, value, value > 0, "greater than 0");
}

inline void require_fraction(ErrorContext context, std::string_view name, double value) {
  require_option(context, name, value, value >= 0 && value <= 1, "between 0 and 1");
}

/// The maximum number of elements of a matrix that the library allocates: 32 GiB of `double`.
inline constexpr double max_matrix_size = 4294967296.0;

/// Throws if a `rows` x `cols` matrix would exceed `max_matrix_size`. `description` names it in the message.
inline void check_allocation_size(ErrorContext context, std::string_view description, Index rows,
                                  Index cols) {
  if (static_cast<double>(rows) * static_cast<double>(cols) > max_matrix_size) {
    fail(context, description, " would be ", rows, " x ", cols, "; the limit is ", max_matrix_size,
         " numbers");
  }
}

}  // namespace regress::detail
