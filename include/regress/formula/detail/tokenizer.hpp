#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <string>
#include <string_view>

#include "regress/formula/detail/source_text.hpp"

namespace regress::detail::formula {

enum class TokenKind { end, number, string, name, quoted_name, symbol };

struct Token {
  TokenKind kind = TokenKind::end;
  std::size_t offset = 0;
  std::string text = {};  ///< Without quotes and escapes.
  double number = 0;

  bool is_symbol(std::string_view symbol) const { return kind == TokenKind::symbol && text == symbol; }
};

/// Letters, digits, `.`, `_`, and every byte of a character beyond ASCII.
inline bool is_name_character(char c) {
  const char lower = to_lower_case(c);
  return (lower >= 'a' && lower <= 'z') || is_digit(c) || c == '.' || c == '_' ||
         static_cast<unsigned char>(c) >= 0x80;
}

inline bool starts_with_number(std::string_view text) {
  remove_prefix(text, ".");
  return !text.empty() && is_digit(text.front());
}

/// Splits a formula into R's tokens.
template <class Real = double>
class Tokenizer {
 public:
  explicit Tokenizer(const SourceText& formula) : formula_(formula), rest_(formula.text) {}

  Token read_token() {
    while (!rest_.empty() && (is_space(rest_.front()) || is_line_end(rest_.front()))) rest_.remove_prefix(1);
    Token token{.offset = formula_.text.size() - rest_.size()};
    if (rest_.empty()) return token;
    if (starts_with_number(rest_)) {
      read_number(token);
    } else if (is_name_character(rest_.front())) {
      token.kind = TokenKind::name;
      token.text = consume(find_name_end(0));
    } else if (rest_.front() == '`' || rest_.front() == '"' || rest_.front() == '\'') {
      read_quoted(token);
    } else {
      read_symbol(token);
    }
    return token;
  }

 private:
  std::string_view consume(std::size_t size) {
    const std::string_view prefix = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return prefix;
  }

  std::size_t find_name_end(std::size_t index) const {
    while (index < rest_.size() && is_name_character(rest_[index])) ++index;
    return index;
  }

  void read_number(Token& token) {
    Real value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    const auto size = static_cast<std::size_t>(end - rest_.data());
    token.kind = TokenKind::number;
    token.number = value;
    token.text = consume(find_name_end(size));
    if (token.text.size() > size) {
      formula_.fail(token.offset, format_quoted(token.text),
                    " is not a number; a column name that starts with a digit needs backticks");
    }
    if (error != std::errc{})
      formula_.fail(token.offset, format_quoted(token.text), " is outside the range of double");
  }

  /// A backslash escapes the quote and itself.
  void read_quoted(Token& token) {
    const char quote = consume(1).front();
    token.kind = quote == '`' ? TokenKind::quoted_name : TokenKind::string;
    while (!rest_.empty() && rest_.front() != quote) {
      if (rest_.size() > 1 && rest_[0] == '\\' && (rest_[1] == quote || rest_[1] == '\\')) consume(1);
      token.text += consume(1);
    }
    if (rest_.empty()) formula_.fail(token.offset, "this ", quote, " is not closed");
    consume(1);
  }

  void read_symbol(Token& token) {
    token.kind = TokenKind::symbol;
    for (const std::string_view symbol : {"%in%", "**", "<=", ">=", "==", "!=", "+", "-", "*", "/", "^",
                                          ":",    "(",  ")",  ",",  "=",  "~",  "|", "&", "!", "<", ">"}) {
      if (!remove_prefix(rest_, symbol)) continue;
      token.text = symbol == "**" ? "^" : symbol;
      return;
    }
    formula_.fail(token.offset, "unexpected character ", format_quoted(rest_.substr(0, 1)),
                  "; a column name that contains it needs backticks");
  }

  SourceText formula_;
  std::string_view rest_;
};

}  // namespace regress::detail::formula
