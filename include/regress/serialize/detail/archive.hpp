#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "regress/core/function_ref.hpp"
#include "regress/serialize/detail/field_path.hpp"

namespace regress {

/// The version of the format that `save` writes. `load` reads it and all earlier ones.
inline constexpr Index format_version = 2;

}  // namespace regress

namespace regress::detail::files {

using Action = FunctionRef<void()>;

/// A model file that is being written or read. One function describes each type for both directions: it
/// passes the archive its values, which a writer copies out and a reader assigns, and states their
/// invariants. So whatever can be saved can be loaded. An estimator has the members that fields/estimator.hpp
/// lists. Any other type has one of these overloads in this namespace:
///
///     void describe(auto& archive, T&);     // a complete value
///     void describe_fields(Archive&, T&);   // the fields of an object
///
/// Headers outside serialize/ take the archive as `auto&`, and so do not include this one.
class Archive {
 public:
  /// Settings that apply to a value and its descendants.
  struct Rules {
    bool finite = true;       ///< NaN and the infinities are errors.
    bool options = false;     ///< A missing field keeps its default, and models have no fitted state.
    bool any_scalar = false;  ///< A `float` model may be read into a `double` one.
  };

  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;
  virtual ~Archive() = default;

  bool is_loading() const { return is_loading_; }
  const Rules& rules() const { return rules_; }

  /// The format version of the file that is being read, or `format_version` when writing.
  Index version() const { return version_; }

  /// Describes the field "format_version", which must precede every field that depends on `version()`.
  void describe_version() {
    integer_field("format_version", version_, 1);
    require(version_ <= format_version, "format_version", " is ", version_, " but this release reads up to ",
            format_version, "; the file needs a newer release of regress");
  }

  virtual void value(bool& flag) = 0;
  virtual void value(std::int64_t& integer) = 0;
  virtual void value(double& number) = 0;
  virtual void value(std::string& text) = 0;

  /// Whether the value is null. If it is not, it must still be described.
  virtual bool null(bool is_null) = 0;

  /// `fields` names every field that the object may have.
  virtual void object(Action fields) = 0;

  /// Visits the `count` entries that a writer is given, or as many as a reader finds. Returns their number.
  virtual Index array(Index count, FunctionRef<void(Index)> entry) = 0;

  /// A field that a writer omits and a reader skips.
  virtual void ignore(std::string_view /*key*/) {}

  /// Accounts for `count` values that the field `key` allocates without listing them.
  virtual void reserve_values(std::string_view /*key*/, double /*count*/) {}

  /// A field whose value `content` describes.
  void custom_field(std::string_view key, Action content) {
    path_.enter(key);
    member(key, content);
    path_.leave();
  }

  void describe_value(auto& content) { describe(*this, content); }

  template <class T>
  void field(std::string_view key, T& content) {
    custom_field(key, [&] { describe(*this, content); });
  }

  /// A field that a file may omit, in which case the value is unchanged. A writer omits it unless `is_set`.
  void optional_custom_field(std::string_view key, bool is_set, Action content) {
    if (is_loading_ ? has_member(key) : is_set) custom_field(key, content);
  }

  template <class T>
  void optional_field(std::string_view key, T& content, bool is_set) {
    optional_custom_field(key, is_set, [&] { describe(*this, content); });
  }

  /// A field that is a list of `count` entries.
  template <class T>
  void field(std::string_view key, T& content, Index count) {
    field(key, content);
    require_size(key, std::ssize(content), count);
  }

  /// A field that does not affect predictions, so its numbers need not be finite.
  template <class T, class... Count>
  void statistic_field(std::string_view key, T& content, Count... count) {
    allow_non_finite([&] { field(key, content, count...); });
  }

  /// A field that is an integer from `min_value` to `max_value`.
  void integer_field(std::string_view key, Index& content, Index min_value = 0,
                     Index max_value = Index{1} << 53) {
    std::int64_t integer = content;
    custom_field(key, [&] {
      value(integer);
      if (integer < min_value || integer > max_value)
        fail(" is ", integer, " but must be from ", min_value, " to ", max_value);
    });
    content = static_cast<Index>(integer);
  }

  /// A field that lists integers in [`min_value`, `end`).
  template <class Integer>
  void indices_field(std::string_view key, std::vector<Integer>& indices, Index end, Index min_value = 0) {
    custom_field(key, [&] {
      for_each_entry(indices, [&](Integer& index, Index) {
        describe_value(index);
        if (index < min_value || index >= end)
          fail(" is ", index, " but must be from ", min_value, " to ", end - 1);
      });
    });
  }

  /// A field that is a matrix with `cols` columns and any number of rows.
  void matrix_field(std::string_view key, auto& matrix, Index cols) {
    field(key, matrix);
    if (matrix.rows() == 0) matrix.resize(0, cols);
    require(matrix.cols() == cols, key, " has ", matrix.cols(), " columns but must have ", cols);
  }

  /// A `Rounded` vector, which is stored in `double` even for a `float` model.
  template <class RoundedVector>
  void rounded_field(std::string_view key, RoundedVector& vector, Index count) {
    auto exact = vector.exact();
    field(key, exact, count);
    vector = RoundedVector(std::move(exact));
  }

  /// A value that is stored as its name in `choices`.
  template <class T>
  void enumeration(T& content, std::initializer_list<std::pair<T, std::string_view>> choices) {
    std::string name;
    for (const auto& [choice, choice_name] : choices) {
      if (choice == content) name = choice_name;
    }
    value(name);
    Names names;
    for (const auto& [choice, choice_name] : choices) {
      content = choice;
      if (choice_name == name) return;
      names.emplace_back(choice_name);
    }
    fail(" is ", format_quoted(name), " but must be one of ", format_name_list(names));
  }

  /// Calls `visit(entry, index)` to describe each entry of a list.
  template <class T, class Visit>
  void for_each_entry(std::vector<T>& entries, const Visit& visit) {
    if (is_loading_) entries.clear();
    // A list grows only by entries that proved valid, whatever the length of the array.
    array(std::ssize(entries),
          [&](Index k) { visit(is_loading_ ? entries.emplace_back() : entries.data()[k], k); });
  }

  template <class... Ts, class Visit>
  void for_each_entry(std::tuple<Ts...>& entries, const Visit& visit) {
    constexpr Index expected = sizeof...(Ts);
    const Index found = array(expected, [&](Index k) {
      Index index = 0;
      std::apply([&](auto&... entry) { ((index++ == k ? visit(entry, k) : void()), ...); }, entries);
    });
    if (found != expected) fail(" has ", found, " entries but must have ", expected);
  }

  void run_with_rule(bool Rules::* rule, bool setting, Action action) {
    const bool before = std::exchange(rules_.*rule, setting);
    action();
    rules_.*rule = before;
  }

  void allow_non_finite(Action action) { run_with_rule(&Rules::finite, false, action); }

  /// Throws an `IoError` whose message starts with the path of the current value.
  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    path_.fail(parts...);
  }

  /// The same for its field `key`, unless `condition` is true.
  template <class... Parts>
  void require(bool condition, std::string_view key, const Parts&... parts) {
    if (condition) return;
    path_.enter(key);
    fail(parts...);
  }

  void require_size(std::string_view key, Index size, Index expected) {
    require(size == expected, key, " has ", size, " entries but must have ", expected);
  }

  template <class T>
  void require_ascending(std::string_view key, const std::vector<T>& entries) {
    const auto found = std::adjacent_find(entries.begin(), entries.end(), std::greater_equal<>());
    require(found == entries.end(), key, " must be sorted and without repeats, but entry ",
            found - entries.begin(), " is not below the next");
  }

  void require_positive(std::string_view key, const auto& numbers) {
    for (const double number : numbers)
      require(number > 0, key, " holds ", number, " but must be greater than 0");
  }

  /// Runs `action`, and reports an `InvalidArgument` from it as an error in the current value.
  void run_validation(Action action) const {
    try {
      action();
    } catch (const InvalidArgument& error) {
      fail(" is not valid: ", error.what());
    }
  }

 protected:
  Archive(std::string origin, bool is_reader) : path_(std::move(origin)), is_loading_(is_reader) {}

  virtual void member(std::string_view key, Action content) = 0;

  /// Whether the object that is being read has the field `key`.
  virtual bool has_member(std::string_view /*key*/) const { return false; }

  FieldPath& path() { return path_; }

 private:
  FieldPath path_;
  bool is_loading_;
  Rules rules_;
  Index version_ = format_version;
};

}  // namespace regress::detail::files
