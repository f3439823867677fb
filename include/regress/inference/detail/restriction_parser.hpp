#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "regress/core/allocation.hpp"
#include "regress/core/finite.hpp"
#include "regress/numeric/columns.hpp"
#include "regress/table/detail/text.hpp"

namespace regress::detail {

/// The hypothesis R params = q.
struct Restrictions {
  Mat R;
  Vec q;
};

/// Parses linear restrictions such as "value = capital, 2 * age + size / 10 = 1".
///
///     hypothesis = equation {"," equation}
///     equation   = sum {"=" sum}           a sum alone equals 0
///     sum        = {sign} product {sign {sign} product}
///     product    = factor {["*" | "/"] factor}   at most one factor is a name; only a number may omit "*"
///
/// Names of terms may contain any character, so the longest one that matches is taken. Backticks may enclose
/// a name, and must if it is also a number.
template <class Real = double>
class RestrictionParser {
 public:
  RestrictionParser(ErrorContext context, std::string_view text, const Names& names)
      : context_(context), text_(text), names_(names), term_count_(std::ssize(names)) {}

  Restrictions parse_all() {
    std::vector<Vector<Real>> rows;
    do {
      const std::size_t first_row = rows.size();
      Vector<Real> left = parse_sum();
      while (consume('=')) {
        Vector<Real> right = parse_sum();
        add_multiple(left.data(), -1, right.data(), right.size());
        rows.push_back(std::exchange(left, std::move(right)));
      }
      if (rows.size() == first_row) rows.push_back(std::move(left));
    } while (consume(','));
    if (position_ < text_.size()) fail_expected("an operator or a comma");

    Restrictions result{Mat(std::ssize(rows), term_count_), Vec(std::ssize(rows))};
    for (Index i = 0; const Vector<Real>& row : rows) {
      for (Index j = 0; j < term_count_; ++j) result.R(i, j) = row[j];
      result.q[i++] = -row[term_count_];
    }
    return result;
  }

 private:
  /// The coefficients of the terms, then the constant.
  Vector<Real> parse_sum() {
    Vector<Real> sum = make_zeros<Vector<Real>>(term_count_ + 1);
    do {
      double sign = 1;
      while (peek() == '+' || peek() == '-') sign *= text_[position_++] == '-' ? -1 : 1;
      add_product(sum, sign);
    } while (peek() == '+' || peek() == '-');
    return sum;
  }

  void add_product(Vector<Real>& sum, double coefficient) {
    Index term = term_count_;
    for (bool is_divisor = false;;) {
      double number = 1;
      const Index factor = parse_factor(number);
      if (factor != term_count_ && (is_divisor || term != term_count_))
        fail(context_, "the hypothesis ", format_quoted(text_), " is not linear in the terms");
      term = std::min(term, factor);
      coefficient = is_divisor ? coefficient / number : coefficient * number;
      is_divisor = consume('/');
      if (is_divisor || consume('*')) continue;
      if (term != term_count_ || (peek() != '`' && match_name() == 0)) break;
    }
    sum[term] += coefficient;
    if (!is_finite(sum[term]))
      fail(context_, "the hypothesis ", format_quoted(text_), " has a coefficient that is not finite");
  }

  /// Returns the index of a term, or sets `number` and returns `term_count_`.
  Index parse_factor(double& number) {
    if (consume('`')) {
      const std::size_t end = text_.find('`', position_);
      if (end == std::string_view::npos) fail_expected("a name and a closing backtick");
      const Index term = find_term(text_.substr(position_, end - position_));
      position_ = end + 1;
      return term;
    }
    const std::string_view rest = text_.substr(position_);
    const std::size_t name_size = match_name();
    const std::string_view digits = rest.substr(rest.starts_with('-') ? 1 : 0);
    if (!digits.empty() && (is_digit(digits[0]) || digits[0] == '.')) {
      double value = 0;
      const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
      const auto size = static_cast<std::size_t>(end - rest.data());
      if (error == std::errc{} && size >= name_size) {
        position_ += size;
        number = value;
        return term_count_;
      }
    }
    const std::string_view name =
        name_size > 0 ? rest.substr(0, name_size) : trim_spaces(rest.substr(0, rest.find_first_of("+-*/=,")));
    if (name.empty()) fail_expected("a term or a number");
    position_ += name.size();
    return find_term(name);
  }

  /// The size of the longest name at the current position that a space, an operator or the end follows.
  std::size_t match_name() const {
    const std::string_view rest = text_.substr(position_);
    std::size_t size = 0;
    for (const std::string& name : names_) {
      if (!rest.starts_with(name)) continue;
      if (rest.size() == name.size() || std::string_view(" \t\r\n+-*/=,").contains(rest[name.size()]))
        size = std::max(size, name.size());
    }
    return size;
  }

  Index find_term(std::string_view name) const {
    const auto count = std::ranges::count(names_, name);
    if (count == 0)
      fail(context_, "there is no term ", format_quoted(name), "; the terms are ", format_name_list(names_));
    if (count > 1) fail(context_, count, " terms are named ", format_quoted(name), "; pass R and q instead");
    return std::ranges::find(names_, name) - names_.begin();
  }

  /// Skips white space, and returns the next character, or 0 at the end.
  char peek() {
    while (position_ < text_.size() && (is_space(text_[position_]) || is_line_end(text_[position_])))
      ++position_;
    return position_ < text_.size() ? text_[position_] : '\0';
  }

  bool consume(char expected) {
    const bool is_next = peek() == expected;
    position_ += is_next ? 1 : 0;
    return is_next;
  }

  [[noreturn]] void fail_expected(std::string_view expected) const {
    fail(context_, "expected ", expected, " at character ", position_ + 1, " of the hypothesis ",
         format_quoted(text_));
  }

  ErrorContext context_;
  std::string_view text_;
  const Names& names_;
  Index term_count_;
  std::size_t position_ = 0;
};

}  // namespace regress::detail
