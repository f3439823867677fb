#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "regress/core/signed_index.hpp"
#include "regress/formula/detail/tokenizer.hpp"

namespace regress::detail::formula {

enum class NodeKind { number, logical, string, name, dot, call, parentheses, unary, chain };

/// A node of the syntax tree. A `chain` holds all operands of `a + b - c`, so that the depth of the tree is
/// that of the nesting, whatever the length of the formula.
struct Node {
  NodeKind kind = NodeKind::number;
  std::size_t offset = 0;
  std::string text = {};  ///< A string, a name, the function of a call, or a unary operator.
  double number = 0;
  std::vector<Node> children = {};
  std::string label = {};  ///< In a chain, the operator before this operand; in a call, the argument's name.
  std::size_t label_offset = 0;
  Index column = -1;  ///< For a name, once it is resolved: the index of its column.

  bool is_call(std::string_view function) const { return kind == NodeKind::call && text == function; }

  /// The first operator of a chain; otherwise empty.
  std::string_view get_operator() const {
    return kind == NodeKind::chain ? std::string_view(children[1].label) : std::string_view();
  }
};

inline void append_quoted(std::string& output, std::string_view text, char quote) {
  output += quote;
  for (const char c : text) {
    if (c == quote || c == '\\') output += '\\';
    output += c;
  }
  output += quote;
}

inline bool needs_backticks(std::string_view name) {
  for (const char c : name) {
    if (!is_name_character(c)) return true;
  }
  return name.empty() || starts_with_number(name) || name == "." || name == "TRUE" || name == "FALSE";
}

/// Appends `node` with the spacing of R's `deparse`. Resolved names are taken from `columns`.
template <class Real = double>
void append_node(std::string& output, const Node& node, const Names& columns) {
  const auto append_children = [&](std::string_view opening, std::string_view closing) {
    output += opening;
    for (const Node& child : node.children) {
      if (node.kind == NodeKind::call && &child != node.children.data()) output += ", ";
      if (!child.label.empty()) {
        const bool is_tight = child.label == "^" || child.label == ":" || child.label == "/";
        const std::string_view space = is_tight ? "" : " ";
        output += node.kind == NodeKind::call ? child.label + " = " : concat(space, child.label, space);
      }
      append_node<Real>(output, child, columns);
    }
    output += closing;
  };
  switch (node.kind) {
    case NodeKind::number:
      output += Spelling(node.number).view();
      return;
    case NodeKind::string:
      return append_quoted(output, node.text, '"');
    case NodeKind::name: {
      const std::string& name = node.column < 0 ? node.text : SignedSpan(columns)[node.column];
      if (needs_backticks(name)) return append_quoted(output, name, '`');
      output += name;
      return;
    }
    case NodeKind::call:
    case NodeKind::parentheses:
      return append_children(node.text + "(", ")");
    default:
      return append_children(node.text, "");
  }
}

/// The name of a variable: a bare column's own name, or else the canonical text of its expression.
template <class Real = double>
std::string format_node(const Node& node, const Names& columns) {
  if (node.column >= 0) return SignedSpan(columns)[node.column];
  std::string output;
  append_node<Real>(output, node, columns);
  return output;
}

}  // namespace regress::detail::formula
