#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "regress/formula/detail/syntax.hpp"

namespace regress::detail::formula {

/// `response ~ terms | absorbed`.
struct SyntaxTree {
  std::optional<Node> response = {};
  Node terms = {};
  std::optional<Node> absorbed = {};
};

/// A precedence-climbing parser for the subset of R's expression grammar that formulas use. It takes linear
/// time, and its recursion is bounded by `max_nesting_depth`.
template <class Real = double>
class Parser {
 public:
  explicit Parser(const SourceText& formula) : formula_(formula), tokenizer_(formula) {}

  SyntaxTree parse_formula() {
    if (formula_.text.size() > max_formula_size) {
      fail(formula_.context, "the formula has ", formula_.text.size(), " bytes; the limit is ",
           max_formula_size);
    }
    advance();
    SyntaxTree tree;
    const bool is_one_sided = accept("~");
    tree.terms = parse_expression(conjunction);
    if (!is_one_sided && accept("~"))
      tree.response = std::exchange(tree.terms, parse_expression(conjunction));
    if (accept("|")) tree.absorbed = parse_expression(conjunction);
    if (token_.kind != TokenKind::end) fail_expected("an operator or the end of the formula");
    return tree;
  }

 private:
  /// R's order, from the loosest binding to the tightest.
  enum Precedence {
    none,
    disjunction,
    conjunction,
    comparison,
    sum,
    product,
    membership,
    interaction,
    power
  };

  Precedence get_precedence() const {
    if (token_.kind != TokenKind::symbol) return none;
    const std::string& symbol = token_.text;
    if (symbol == "|") return disjunction;
    if (symbol == "&") return conjunction;
    if (symbol == "==" || symbol == "!=" || symbol[0] == '<' || symbol[0] == '>') return comparison;
    if (symbol == "+" || symbol == "-") return sum;
    if (symbol == "*" || symbol == "/") return product;
    if (symbol == "%in%") return membership;
    if (symbol == ":") return interaction;
    return symbol == "^" ? power : none;
  }

  Token advance() { return std::exchange(token_, tokenizer_.read_token()); }

  bool accept(std::string_view symbol) {
    if (!token_.is_symbol(symbol)) return false;
    advance();
    return true;
  }

  [[noreturn]] void fail_expected(std::string_view expected) const {
    const bool is_name = token_.kind == TokenKind::name;
    formula_.fail(token_.offset, "expected ", expected, " but found ",
                  token_.kind == TokenKind::end ? "the end of the formula" : format_quoted(token_.text),
                  is_name ? "; a column name that contains a space needs backticks" : "");
  }

  /// Parses operators of at least `min_precedence`. Only `^` associates to the right.
  Node parse_expression(int min_precedence) {
    Node left = parse_operand();
    for (Precedence level = get_precedence(); level >= min_precedence; level = get_precedence()) {
      Node chain{NodeKind::chain, left.offset};
      chain.children.push_back(std::move(left));
      while (get_precedence() == level) {
        if (level == comparison && chain.children.size() > 1)
          formula_.fail(token_.offset, "comparisons cannot be chained; combine them with &");
        Token symbol = advance();
        chain.children.push_back(level == power ? parse_nested(power) : parse_expression(level + 1));
        set_label(chain.children.back(), std::move(symbol.text), symbol.offset);
      }
      left = std::move(chain);
    }
    return left;
  }

  Node parse_nested(Precedence min_precedence) {
    if (++depth_ > max_nesting_depth)
      formula_.fail(token_.offset, "the nesting depth exceeds the limit of ", max_nesting_depth);
    Node node = parse_expression(min_precedence);
    --depth_;
    return node;
  }

  Node parse_operand() {
    const std::size_t offset = token_.offset;
    if (token_.is_symbol("-") || token_.is_symbol("+") || token_.is_symbol("!")) {
      Node node{NodeKind::unary, offset, advance().text};
      node.children.push_back(parse_nested(node.text == "!" ? comparison : power));
      return node;
    }
    if (accept("(")) {
      Node node{NodeKind::parentheses, offset};
      node.children.push_back(parse_nested(disjunction));
      if (!accept(")")) fail_expected("an operator or \")\"");
      return node;
    }
    if (token_.kind == TokenKind::end || token_.kind == TokenKind::symbol)
      fail_expected("a column name, a number or \"(\"");

    Token token = advance();
    Node node{NodeKind::name, offset, std::move(token.text), token.number};
    if (token.kind == TokenKind::number) node.kind = NodeKind::number;
    if (token.kind == TokenKind::string) node.kind = NodeKind::string;
    if (token.kind != TokenKind::name) return node;
    if (accept("(")) {
      node.kind = NodeKind::call;
      parse_arguments(node);
    } else if (node.text == ".") {
      node.kind = NodeKind::dot;
    } else if (node.text == "TRUE" || node.text == "FALSE") {
      node.kind = NodeKind::logical;
      node.number = node.text == "TRUE" ? 1 : 0;
    }
    return node;
  }

  void parse_arguments(Node& call) {
    if (accept(")")) return;
    do {
      Node argument = parse_nested(disjunction);
      if (argument.kind == NodeKind::name && accept("=")) {
        Node name = std::exchange(argument, parse_nested(disjunction));
        set_label(argument, std::move(name.text), name.offset);
      }
      call.children.push_back(std::move(argument));
    } while (accept(","));
    if (!accept(")")) fail_expected("an operator, \",\" or \")\"");
  }

  static void set_label(Node& node, std::string label, std::size_t offset) {
    node.label = std::move(label);
    node.label_offset = offset;
  }

  SourceText formula_;
  Tokenizer<Real> tokenizer_;
  Token token_;
  Index depth_ = 0;
};

}  // namespace regress::detail::formula
