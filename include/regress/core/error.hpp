#pragma once

#include <array>
#include <charconv>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

#include "regress/core/attributes.hpp"

namespace regress {

/// The base class of every exception that the library throws.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The data or an option is invalid.
struct InvalidArgument : Error {
  using Error::Error;
};

/// An estimator was used before `fit`.
struct NotFitted : Error {
  using Error::Error;
};

/// A solver did not reach its tolerance.
struct ConvergenceError : Error {
  using Error::Error;
};

/// A file or stream could not be read, parsed or written.
struct IoError : Error {
  using Error::Error;
};

/// A progress callback returned false.
struct Cancelled : Error {
  using Error::Error;
};

namespace detail {

/// One argument of `concat`: a string, or a number in its shortest round-trip form, independent of the
/// locale.
class MessagePart {
 public:
  template <class Value>
  MessagePart(const Value& value) {
    if constexpr (std::is_same_v<Value, char>) {
      text_ = {&value, 1};
    } else if constexpr (std::is_arithmetic_v<Value>) {
      format_number(value);
    } else {
      text_ = value;
    }
  }

  MessagePart(const MessagePart&) = delete;
  MessagePart& operator=(const MessagePart&) = delete;
  ~MessagePart() = default;

  std::string_view text() const { return text_; }

 private:
  template <class Value>
  REGRESS_NOINLINE void format_number(Value value) {
    text_ = {buffer_.data(), std::to_chars(buffer_.data(), buffer_.data() + buffer_.size(), value).ptr};
  }

  std::array<char, 48> buffer_;
  std::string_view text_;
};

REGRESS_NOINLINE inline std::string join_parts(std::initializer_list<MessagePart> parts) {
  std::string text;
  for (const MessagePart& part : parts) text += part.text();
  return text;
}

/// Concatenates strings and numbers. One call of `std::format` would add about a quarter to the compile time
/// of a unit that fits a model.
template <class... Parts>
std::string concat(const Parts&... parts) {
  return join_parts({parts...});
}

/// The public function that an error message starts with: `{"Ridge", "fit"}`, or `{"polyfit"}`.
struct ErrorContext {
  std::string_view owner;
  std::string_view method = {};
};

template <class Exception>
[[noreturn]] REGRESS_COLD void throw_parts(ErrorContext context, std::initializer_list<MessagePart> parts) {
  throw Exception(
      concat(context.owner, context.method.empty() ? "" : "::", context.method, ": ", join_parts(parts)));
}

/// Throws `Exception` with the message "Owner::method: parts...".
template <class Exception = InvalidArgument, class... Parts>
[[noreturn]] void fail(ErrorContext context, const Parts&... parts) {
  throw_parts<Exception>(context, {parts...});
}

}  // namespace detail
}  // namespace regress
