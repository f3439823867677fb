#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "regress/serialize/detail/json_parser.hpp"
#include "regress/serialize/detail/values.hpp"

namespace regress::detail::files {

/// Parses a complete stream, and then returns its values, each checked for its type.
template <class Json>
class JsonReader final : public Archive {
 public:
  JsonReader(std::istream& stream, const std::string& origin)
      : Archive(origin, true),
        parser_(stream, origin),
        remaining_value_budget_(1e7 + 64 * static_cast<double>(parser_.value_count())) {}

  void value(bool& flag) override {
    flag = expect(current_->is_boolean(), "true or false").template get<bool>();
  }

  void value(std::int64_t& integer) override {
    const auto number = expect(current_->is_number(), "an integer").template get<double>();
    const bool fits =
        current_->is_number_unsigned()
            ? std::in_range<std::int64_t>(current_->template get<std::uint64_t>())
            : current_->is_number_integer() || (std::abs(number) <= 0x1p53 && number == std::floor(number));
    integer = expect(fits, "an integer of at most 63 bits").template get<std::int64_t>();
  }

  void value(double& number) override {
    using Limits = std::numeric_limits<double>;
    if (current_->is_number()) {
      number = current_->template get<double>();
    } else if (is_text("NaN")) {
      number = Limits::quiet_NaN();
    } else {
      expect(is_text("Infinity") || is_text("-Infinity"), "a number");
      number = std::bit_cast<double>(infinity_bits | std::uint64_t{is_text("-Infinity")} << 63);
    }
  }

  void value(std::string& text) override {
    if (current_->is_object() && current_->contains("bytes")) {
      std::vector<unsigned char> bytes;
      object([&] { field("bytes", bytes); });
      text.assign(bytes.begin(), bytes.end());
    } else {
      expect(current_->is_string(), "text");
      text = this->text();
    }
  }

  bool null(bool /*is_null*/) override { return current_->is_null(); }

  void object(Action fields) override {
    const Json& found = expect(current_->is_object(), "an object");
    const auto outer = std::exchange(known_keys_, {});
    fields();
    for (auto entry = found.begin(); entry != found.end(); ++entry) {
      require(std::find(known_keys_.begin(), known_keys_.end(), entry.key()) != known_keys_.end(),
              entry.key(), " is not a field that this release knows");
    }
    known_keys_ = outer;
  }

  Index array(Index /*count*/, FunctionRef<void(Index)> entry) override {
    const Json& found = expect(current_->is_array(), "an array");
    Index index = 0;
    for (const Json& content : found) {
      current_ = &content;
      path().enter(index);
      entry(index++);
      path().leave();
    }
    current_ = &found;
    return index;
  }

  void ignore(std::string_view key) override { known_keys_.push_back(key); }

  void reserve_values(std::string_view key, double count) override {
    require(count <= remaining_value_budget_, key, " asks for ", count,
            " values, which is too many for a file of this size");
    remaining_value_budget_ -= count;
  }

 private:
  void member(std::string_view key, Action content) override {
    known_keys_.push_back(key);
    const auto found = current_->find(std::string(key));
    if (found == current_->end()) {
      if (!rules().options) fail(" is missing");
      return;
    }
    const Json* const outer = std::exchange(current_, &*found);
    content();
    current_ = outer;
  }

  bool has_member(std::string_view key) const override { return current_->contains(std::string(key)); }

  const std::string& text() const { return current_->template get_ref<const std::string&>(); }
  bool is_text(std::string_view expected) const { return current_->is_string() && text() == expected; }

  const Json& expect(bool condition, std::string_view kind) const {
    if (condition) return *current_;
    const std::string found = current_->is_structured() ? concat("an ", current_->type_name())
                                                        : format_for_display(current_->dump());
    fail(" is ", found, " but must be ", kind);
  }

  JsonParser<Json> parser_;
  const Json* current_ = &parser_.document();
  std::vector<std::string_view> known_keys_;  // The keys that were asked of the innermost object.
  double remaining_value_budget_;             // The limit for further calls of `reserve_values`.
};

}  // namespace regress::detail::files
