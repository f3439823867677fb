#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "regress/formula/detail/expansion.hpp"
#include "regress/formula/detail/model.hpp"
#include "regress/formula/detail/parser.hpp"
#include "regress/formula/detail/variable_compiler.hpp"

namespace regress::detail::formula {

/// A regression needs a response. A transformer has only terms.
enum class ModelUse { regression, transformer };

/// Parses a formula, resolves its names and expands its terms. It reads no data.
template <class Real = double>
class ModelCompiler {
 public:
  ModelCompiler(const SourceText& formula, const Names& columns)
      : formula_(formula), model_{std::string(formula.text), columns}, is_reserved_(std::ssize(columns)) {
    for (const std::string& name : columns) {
      if (!columns_.add(name)) fail(formula.context, "column ", format_quoted(name), " is named twice");
    }
  }

  Model<Real> compile(ModelUse use) && {
    SyntaxTree tree = Parser<Real>(formula_).parse_formula();
    if (tree.response) {
      model_.response =
          add_reserved(compile_numeric_variable<Real>(formula_, columns_, std::move(*tree.response)));
    }
    if (tree.absorbed) add_absorbed_terms(*tree.absorbed);
    TermExpander<Real> expander(formula_, [this](const Node& node) { return resolve_candidates(node); });
    add_terms(expander.expand_terms(tree.terms));
    model_.has_intercept = expander.has_intercept() || !model_.absorbed.empty();
    check_use(use);
    return std::move(model_);
  }

 private:
  Index add_variable(Variable<Real> variable) {
    model_.variables.push_back(std::move(variable));
    return model_.variables.size() - 1;
  }

  /// Adds a variable whose columns a dot does not include.
  Index add_reserved(Variable<Real> variable) {
    for (const Instruction& step : variable.argument.program) {
      if (step.reads_column()) is_reserved_[step.column] = 1;
    }
    return add_variable(std::move(variable));
  }

  void add_absorbed_terms(const Node& node) {
    if (node.get_operator() != "+") return add_absorbed_parts(node, model_.absorbed.emplace_back());
    for (const Node& child : node.children) {
      if (child.label == "-") formula_.fail(child.label_offset, "absorbed factors are separated by +");
      add_absorbed_terms(child);
    }
  }

  /// fixest writes the combinations of factors as `a^b`.
  void add_absorbed_parts(const Node& node, AbsorbedTerm& term) {
    if (node.get_operator() == ":" || node.get_operator() == "^") {
      for (const Node& child : node.children) add_absorbed_parts(child, term);
      return;
    }
    if (node.kind == NodeKind::name || node.kind == NodeKind::call) {
      Variable<Real> variable = compile_variable<Real>(formula_, columns_, node);
      if (model_.variables.size() > max_absorbed_count)
        formula_.fail(node.offset, "the absorbed factors exceed the limit of ", max_absorbed_count);
      variable.levels.emplace();
      if (!variable.has_basis() && !node.is_call("offset"))
        return term.variables.push_back(add_reserved(std::move(variable)));
    }
    formula_.fail(node.offset, "expected a factor to absorb, as in | firm + year or | firm:year");
  }

  Indices resolve_candidates(const Node& node) {
    if (node.kind != NodeKind::dot) return {add_candidate(compile_variable<Real>(formula_, columns_, node))};
    Indices indices;
    for (Index j = 0; j < is_reserved_.size(); ++j) {
      if (is_reserved_[j] != 0) continue;
      indices.push_back(add_candidate({{.kind = NodeKind::name, .offset = node.offset, .column = j},
                                       {{{.operation = Operation::read_number, .column = j}}}}));
    }
    return indices;
  }

  /// Variables are equal if their canonical texts are.
  Index add_candidate(Variable<Real> variable) {
    const std::size_t index = candidate_keys_.add(make_key(variable));
    if (std::cmp_equal(index, candidates_.size())) candidates_.push_back(std::move(variable));
    return static_cast<Index>(index);
  }

  std::string make_key(const Variable<Real>& variable) const {
    std::string key;
    append_node<Real>(key, variable.syntax, model_.columns);
    return key;
  }

  /// Keeps the candidates that occur in `terms`. The response is no term, as in R.
  void add_terms(std::vector<VariableSet> terms) {
    if (model_.response) {
      if (const auto index = candidate_keys_.find(make_key(model_.variables[*model_.response])))
        std::erase(terms, VariableSet{static_cast<Index>(*index)});
    }
    SignedVector<Index> indices(candidates_.size(), -1);
    for (const VariableSet& term : terms) {
      const bool is_offset = candidates_[term.front()].syntax.is_call("offset");
      if (!is_offset) model_.terms.emplace_back();
      for (const Index k : term) {
        const Node& syntax = candidates_[k].syntax;
        if (syntax.is_call("offset") && term.size() > 1)
          formula_.fail(syntax.offset, "an offset cannot be part of an interaction");
        candidates_[k].is_in_term = !is_offset;
        if (indices[k] < 0) indices[k] = add_variable(candidates_[k]);
        is_offset ? model_.offsets.push_back(indices[k]) : model_.terms.back().parts.push_back({indices[k]});
      }
    }
    for (Index k = 0; k < candidates_.size(); ++k) {
      if (indices[k] < 0 && candidates_[k].syntax.is_call("offset"))
        formula_.fail(candidates_[k].syntax.offset, "an offset cannot be subtracted; write + offset(-x)");
    }
  }

  void check_use(ModelUse use) const {
    if (use == ModelUse::regression) {
      if (!model_.response) formula_.fail(0, "the response is missing; write it before ~, as in y ~ x");
      return;
    }
    for (const Variable<Real>& variable : model_.variables) {
      if (!variable.is_in_term)
        formula_.fail(variable.syntax.offset, "a transformer has no response, offset or absorbed factor");
    }
    if (model_.terms.empty()) formula_.fail(0, "a transformer needs at least one term");
  }

  static constexpr Index max_absorbed_count = 100;

  SourceText formula_;
  Model<Real> model_;
  NameIndex columns_;
  SignedVector<char> is_reserved_;
  SignedVector<Variable<Real>> candidates_;  // The variables on the right of ~, including removed ones.
  KeyIndex<std::string> candidate_keys_;
};

template <class Real = double>
Model<Real> compile_model(const SourceText& formula, const Names& columns, ModelUse use) {
  return ModelCompiler<Real>(formula, columns).compile(use);
}

#ifdef REGRESS_COMPILED
extern template Model<> compile_model(const SourceText&, const Names&, ModelUse);
#endif

}  // namespace regress::detail::formula
