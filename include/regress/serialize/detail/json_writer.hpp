#pragma once

#include <cmath>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>

#include "regress/core/finite.hpp"
#include "regress/serialize/detail/archive.hpp"

namespace regress::detail::files {

/// Writes JSON with a line for each field and each row of a matrix, so that files can be read and compared.
template <class Json>
class JsonWriter final : public Archive {
 public:
  explicit JsonWriter(std::string origin) : Archive(std::move(origin), false) {}

  std::string text() && { return std::move(text_ += '\n'); }

  void value(bool& flag) override { text_ += flag ? "true" : "false"; }
  void value(std::int64_t& integer) override { text_ += MessagePart(integer).text(); }

  void value(double& number) override {
    if (is_nan(number)) {
      text_ += R"("NaN")";
    } else if (!is_finite(number)) {
      text_ += std::signbit(number) ? R"("-Infinity")" : R"("Infinity")";
    } else {
      const MessagePart digits(number);
      text_ += digits.text() == "-0" ? "-0.0" : digits.text();  // As an integer, it would lose its sign.
    }
  }

  void value(std::string& text) override {
    try {
      text_ += Json(text).dump();
    } catch (const typename Json::type_error&) {
      // JSON strings are UTF-8, and this is not.
      text_ += Json{{"bytes", std::vector<unsigned char>(text.begin(), text.end())}}.dump();
    }
  }

  bool null(bool is_null) override {
    if (is_null) text_ += "null";
    return is_null;
  }

  void object(Action fields) override { enclose('{', fields, '}'); }

  Index array(Index count, FunctionRef<void(Index)> entry) override {
    const auto entries = [&] {
      for (Index k = 0; k < count; ++k) {
        if (k > 0) text_ += ", ";
        path().enter(k);
        entry(k);
        path().leave();
      }
    };
    enclose('[', entries, ']');
    return count;
  }

 private:
  void member(std::string_view key, Action content) override {
    if (text_.back() != '{') text_ += ',';
    new_line();
    text_ += concat('"', key, "\": ");
    content();
  }

  void enclose(char open, Action content, char close) {
    const bool was_in_array = std::exchange(in_array_, open == '[');
    if (was_in_array) {
      if (text_.back() == ' ') text_.pop_back();
      new_line();
    }
    text_ += open;
    const std::size_t lines_before = lines_;
    ++depth_;
    content();
    --depth_;
    if (lines_ != lines_before) new_line();
    text_ += close;
    in_array_ = was_in_array;
  }

  void new_line() {
    text_ += '\n';
    text_.append(2 * depth_, ' ');
    ++lines_;
  }

  std::string text_;
  std::size_t depth_ = 0;
  std::size_t lines_ = 0;
  bool in_array_ = false;
};

}  // namespace regress::detail::files
