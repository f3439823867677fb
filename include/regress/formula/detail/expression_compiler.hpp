#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <string_view>
#include <utility>

#include "regress/formula/detail/arguments.hpp"
#include "regress/formula/detail/expression.hpp"
#include "regress/formula/detail/nearest_name.hpp"
#include "regress/table/detail/name_index.hpp"

namespace regress::detail::formula {

/// Translates arithmetic to an `Expression`, and records in each name the index of its column.
template <class Real = double>
class ExpressionCompiler {
 public:
  static Expression compile(const SourceText& formula, const NameIndex& columns, Node& node) {
    ExpressionCompiler compiler(formula, columns);
    compiler.expression_.is_logical = compiler.emit_node(node);
    return std::move(compiler.expression_);
  }

 private:
  using UnaryFunction = Real (*)(Real);
  using BinaryFunction = Real (*)(Real, Real);

  static constexpr Real max_integer_power = 8;

  ExpressionCompiler(const SourceText& formula, const NameIndex& columns)
      : formula_(formula), columns_(columns) {}

  static UnaryFunction find_function(std::string_view name) {
    if (name == "log") return [](Real x) { return std::log(x); };
    if (name == "log2") return [](Real x) { return std::log2(x); };
    if (name == "log10") return [](Real x) { return std::log10(x); };
    if (name == "log1p") return [](Real x) { return std::log1p(x); };
    if (name == "exp") return [](Real x) { return std::exp(x); };
    if (name == "sqrt") return [](Real x) { return std::sqrt(x); };
    if (name == "abs") return [](Real x) { return std::abs(x); };
    if (name == "floor") return [](Real x) { return std::floor(x); };
    if (name == "sin") return [](Real x) { return std::sin(x); };
    if (name == "cos") return [](Real x) { return std::cos(x); };
    return nullptr;
  }

  static BinaryFunction find_logical_operator(std::string_view symbol) {
    if (symbol == "<") return [](Real a, Real b) { return static_cast<Real>(a < b); };
    if (symbol == "<=") return [](Real a, Real b) { return static_cast<Real>(a <= b); };
    if (symbol == ">") return [](Real a, Real b) { return static_cast<Real>(a > b); };
    if (symbol == ">=") return [](Real a, Real b) { return static_cast<Real>(a >= b); };
    if (symbol == "==") return [](Real a, Real b) { return static_cast<Real>(a == b); };
    if (symbol == "!=") return [](Real a, Real b) { return static_cast<Real>(a != b); };
    if (symbol == "&") return [](Real a, Real b) { return static_cast<Real>(a != 0 && b != 0); };
    if (symbol == "|") return [](Real a, Real b) { return static_cast<Real>(a != 0 || b != 0); };
    return nullptr;
  }

  void emit(Instruction instruction) {
    if (instruction.operation < Operation::function) ++top_;
    if (instruction.operation >= Operation::add) --top_;
    expression_.stack_size = std::max(expression_.stack_size, top_);
    expression_.program.push_back(std::move(instruction));
  }

  void emit_logical_not() {
    emit({Operation::constant, 0});
    emit({.operation = Operation::binary_function, .binary_function = find_logical_operator("==")});
  }

  /// Returns whether the value is logical.
  bool emit_node(Node& node) {
    switch (node.kind) {
      case NodeKind::number:
      case NodeKind::logical:
        emit({Operation::constant, node.number});
        return node.kind == NodeKind::logical;
      case NodeKind::name:
        if (node.text == "pi" && !columns_.find_exactly(node.text)) {
          emit({Operation::constant, std::numbers::pi});
        } else {
          emit({.operation = Operation::read_number, .column = resolve_column(node)});
        }
        return false;
      case NodeKind::parentheses:
        return emit_node(node.children.front());
      case NodeKind::unary:
        emit_node(node.children.front());
        if (node.text == "!") emit_logical_not();
        if (node.text == "-") emit({.operation = Operation::function, .function = [](Real x) { return -x; }});
        return node.text == "!";
      case NodeKind::chain:
        return emit_chain(node);
      case NodeKind::call:
        return emit_call(node);
      case NodeKind::dot:
        formula_.fail(node.offset, "a dot is valid only as a term on the right of ~");
      default:
        formula_.fail(node.offset,
                      "a string can only be compared with a column; enclose a column name in backticks");
    }
  }

  bool emit_chain(Node& chain) {
    const std::string_view symbol = chain.get_operator();
    if (symbol == "==" || symbol == "!=") {
      if (emit_text_match(chain.children[0], chain.children[1]) ||
          emit_text_match(chain.children[1], chain.children[0])) {
        if (symbol == "!=") emit_logical_not();
        return true;
      }
    }
    emit_node(chain.children.front());
    for (std::size_t k = 1; k < chain.children.size(); ++k) emit_operator(chain.children[k]);
    return find_logical_operator(symbol) != nullptr;
  }

  bool emit_text_match(Node& name, const Node& string) {
    if (name.kind != NodeKind::name || string.kind != NodeKind::string) return false;
    emit({.operation = Operation::match_text, .column = resolve_column(name), .text = string.text});
    return true;
  }

  void emit_operator(Node& operand) {
    const std::string& symbol = operand.label;
    if (symbol == "^" && operand.kind == NodeKind::number && operand.number >= 1 &&
        operand.number <= max_integer_power && operand.number == std::floor(operand.number)) {
      return emit({Operation::integer_power, operand.number});
    }
    emit_node(operand);
    if (symbol == "+") return emit({Operation::add});
    if (symbol == "-") return emit({Operation::subtract});
    if (symbol == "*") return emit({Operation::multiply});
    if (symbol == "/") return emit({Operation::divide});
    BinaryFunction function = find_logical_operator(symbol);
    if (symbol == "^") function = [](Real a, Real b) { return std::pow(a, b); };
    if (function == nullptr)
      formula_.fail(operand.label_offset, "the operator ", symbol, " is valid only between terms");
    emit({.operation = Operation::binary_function, .binary_function = function});
  }

  bool emit_call(Node& call) {
    if (call.text == "I") return emit_node(Arguments<Real>(formula_, call, {"x"}).get_operand());
    if (call.text == "scale") {
      const Arguments<Real> arguments(formula_, call, {"x", "center", "scale"});
      const std::size_t operand_start = expression_.program.size();
      emit_node(arguments.get_operand());
      emit({.operation = Operation::standardize,
            .fits_center = arguments.get_flag("center").value_or(true),
            .fits_scale = arguments.get_flag("scale").value_or(true),
            .operand_start = operand_start});
      return false;
    }
    const UnaryFunction function = find_function(call.text);
    if (function == nullptr) fail_unknown_function(call);
    emit_node(Arguments<Real>(formula_, call, {"x"}).get_operand());
    emit({.operation = Operation::function, .function = function});
    return false;
  }

  [[noreturn]] void fail_unknown_function(const Node& call) const {
    Names names{"C", "factor", "poly", "bs", "ns", "offset"};
    if (std::find(names.begin(), names.end(), call.text) != names.end())
      formula_.fail(call.offset, call.text,
                    "() is valid only as a term on the right of ~, outside other functions");
    names.insert(names.end(), {"I", "scale", "log", "log2", "log10", "log1p", "exp", "sqrt", "abs", "floor",
                               "sin", "cos"});
    formula_.fail(call.offset, "there is no function ", format_quoted(call.text),
                  suggest_name<Real>(call.text, names));
  }

  Index resolve_column(Node& name) const {
    const auto index = columns_.find(name.text);
    if (!index) {
      formula_.fail(name.offset, "there is no column ", format_quoted(name.text),
                    suggest_name<Real>(name.text, columns_.names()));
    }
    name.column = static_cast<Index>(*index);
    return name.column;
  }

  const SourceText& formula_;
  const NameIndex& columns_;
  Expression expression_;
  Index top_ = -1;
};

}  // namespace regress::detail::formula
