#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "regress/formula/detail/syntax.hpp"

namespace regress::detail::formula {

/// The arguments of a call, matched to `parameters` as in R: by name, and the others by position. The first
/// parameter is required. All others are literals, and empty if they are omitted.
template <class Real = double>
class Arguments {
 public:
  Arguments(const SourceText& formula, Node& call, Names parameters)
      : formula_(formula), parameters_(std::move(parameters)), values_(parameters_.size()) {
    for (Node& argument : call.children) {
      if (argument.label.empty()) continue;
      const std::size_t index = find_parameter(argument.label);
      if (index == values_.size()) {
        formula.fail(argument.label_offset, call.text, "() has no parameter ", format_quoted(argument.label),
                     "; its parameters are ", format_name_list(parameters_));
      }
      if (values_[index] != nullptr) formula.fail(argument.label_offset, argument.label, " is given twice");
      values_[index] = &argument;
    }
    for (Node& argument : call.children) {
      if (!argument.label.empty()) continue;
      const auto unset = std::find(values_.begin(), values_.end(), nullptr);
      if (unset == values_.end()) {
        formula.fail(argument.offset, call.text, "() has too many arguments; its parameters are ",
                     format_name_list(parameters_));
      }
      *unset = &argument;
    }
    if (values_.front() == nullptr)
      formula.fail(call.offset, call.text, "() needs a column or an expression");
  }

  Node& get_operand() const { return *values_.front(); }

  /// The argument of `parameter`, or null.
  const Node* find(std::string_view parameter) const { return values_[find_parameter(parameter)]; }

  std::optional<double> get_number(std::string_view parameter) const {
    const Node* const node = find(parameter);
    return node != nullptr ? std::optional(read_number(*node, parameter)) : std::nullopt;
  }

  std::optional<Index> get_integer(std::string_view parameter, Index min_value, Index max_value) const {
    const std::optional<double> value = get_number(parameter);
    if (!value) return std::nullopt;
    if (*value != std::floor(*value) || *value < static_cast<double>(min_value) ||
        *value > static_cast<double>(max_value)) {
      formula_.fail(find(parameter)->offset, parameter, " is ", *value, " but must be an integer from ",
                    min_value, " to ", max_value);
    }
    return static_cast<Index>(*value);
  }

  std::optional<bool> get_flag(std::string_view parameter) const {
    const Node* const node = find(parameter);
    if (node == nullptr) return std::nullopt;
    if (node->kind == NodeKind::logical) return node->number != 0;
    if (node->kind == NodeKind::name && (node->text == "T" || node->text == "F")) return node->text == "T";
    formula_.fail(node->offset, parameter, " must be TRUE or FALSE");
  }

  /// One number or `c(...)`, in ascending order.
  std::optional<std::vector<double>> get_sorted_numbers(std::string_view parameter) const {
    const Node* const node = find(parameter);
    if (node == nullptr) return std::nullopt;
    if (!node->is_call("c")) return std::vector{read_number(*node, parameter)};
    std::vector<double> numbers;
    numbers.reserve(node->children.size());
    for (const Node& child : node->children) {
      if (!child.label.empty()) formula_.fail(child.label_offset, "c() takes no named arguments");
      numbers.push_back(read_number(child, parameter));
    }
    std::sort(numbers.begin(), numbers.end());
    return numbers;
  }

 private:
  std::size_t find_parameter(std::string_view name) const {
    return static_cast<std::size_t>(std::find(parameters_.begin(), parameters_.end(), name) -
                                    parameters_.begin());
  }

  double read_number(const Node& node, std::string_view parameter) const {
    if (node.kind == NodeKind::number) return node.number;
    if (node.kind != NodeKind::unary || node.text == "!")
      formula_.fail(node.offset, "expected a number for ", parameter);
    return (node.text == "-" ? -1 : 1) * read_number(node.children.front(), parameter);
  }

  SourceText formula_;
  Names parameters_;
  std::vector<Node*> values_;
};

}  // namespace regress::detail::formula
