#pragma once

#include <exception>
#include <string>
#include <string_view>

#include "regress/core/function_ref.hpp"
#include "regress/data/dataset.hpp"

namespace regress::detail {

/// Rethrows the current exception with `context` and `fold_description` as a prefix. The library's exceptions
/// keep their type; any other is nested in an `Error`.
template <class Real = double>
[[noreturn]] void rethrow_with_context(ErrorContext context, const std::string& fold_description) {
  const auto add_prefix = [&]<class Exception>(const Exception& error) {
    const std::string prefix = concat(context.owner, ": ");
    std::string_view message = error.what();
    if (message.starts_with(prefix)) message.remove_prefix(prefix.size());
    return Exception(concat(prefix, fold_description, ": ", message));
  };
  try {
    throw;
  } catch (const InvalidArgument& error) {
    throw add_prefix(error);
  } catch (const ConvergenceError& error) {
    throw add_prefix(error);
  } catch (const NotFitted& error) {
    throw add_prefix(error);
  } catch (const IoError& error) {
    throw add_prefix(error);
  } catch (const Cancelled& error) {
    throw add_prefix(error);
  } catch (const std::exception& error) {
    std::throw_with_nested(add_prefix(Error(error.what())));
  }
}

/// Calls `action`, and adds `fold` to its error messages, and `candidate` if there are several.
template <class Real = double>
void run_in_fold_context(const Dataset& data, Index fold, Index candidate, Index candidate_count,
                         FunctionRef<void()> action) {
  try {
    action();
  } catch (const std::exception& error) {
    // The row index in the message is relative to the fold, so report the index in X instead.
    const std::string_view message = error.what();
    if (message.contains(": X(") && (message.contains(") is NaN") || message.contains(") is infinite")))
      require_finite(data.context, "X", data.X);
    rethrow_with_context(
        data.context,
        concat("fold ", fold, candidate_count > 1 ? concat(" of candidate ", candidate) : "", " failed"));
  }
}

}  // namespace regress::detail
