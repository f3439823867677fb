#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "regress/formula/detail/contrasts.hpp"
#include "regress/formula/detail/model_compiler.hpp"
#include "regress/preprocessing/detail/column_encoding_fields.hpp"

// The fields of a `Model` in a model file. The structure is compiled again from the formula, so a file holds
// only the training state, and cannot describe an inconsistent layout.
namespace regress::detail::formula {

void describe_standardizations(auto& archive, auto& program) {
  std::vector<double> centers;
  std::vector<double> scales;
  for (const Instruction& step : program) {
    if (step.operation != Operation::standardize) continue;
    centers.push_back(step.number);
    scales.push_back(step.scale);
  }
  const Index count = std::ssize(centers);
  if (count == 0) return;
  archive.field("centers", centers, count);
  archive.field("scales", scales, count);
  archive.require_positive("scales", scales);
  for (std::size_t k = 0; Instruction& step : program) {
    if (step.operation != Operation::standardize) continue;
    step.number = centers[k];
    step.scale = scales[k++];
  }
}

void describe_polynomial(auto& archive, auto& basis) {
  archive.field("center", basis.center);
  archive.field("scale", basis.scale);
  archive.require_positive("scale", std::array{basis.scale});
  archive.field("shifts", basis.shifts, basis.degree);
  archive.field("norms", basis.norms, basis.degree + 1);
  archive.require_positive("norms", basis.norms);
}

void describe_spline(auto& archive, auto& basis) {
  std::vector<double> knots = basis.splines.get_knots();
  archive.field("knots", knots);
  archive.require(basis.set_knots(knots), "knots", " must be ",
                  basis.interior_knot_count + 2 * (basis.degree + 1),
                  " ascending numbers with a range of positive width");
}

void describe_variable(auto& archive, auto& variable, const std::string& expected_name) {
  std::string name = expected_name;
  archive.field("name", name);
  archive.require(name == expected_name, "name", " is ", format_quoted(name), " but the formula has ",
                  format_quoted(expected_name));
  describe_standardizations(archive, variable.argument.program);
  if (variable.polynomial && !variable.polynomial->is_raw) describe_polynomial(archive, *variable.polynomial);
  if (variable.spline) describe_spline(archive, *variable.spline);
  if (!variable.levels && !variable.takes_column_type()) return;
  archive.custom_field("levels", [&] {
    if (variable.takes_column_type() && archive.null(!variable.levels)) return;
    archive.object([&] {
      describe_categories(archive, variable.levels ? *variable.levels : variable.levels.emplace());
    });
  });
}

/// A field that lists exactly `count` objects.
void describe_objects(auto& archive, std::string_view key, Index count, const auto& describe_entry) {
  Index found_count = 0;
  archive.custom_field(key, [&] {
    found_count = archive.array(count, [&](Index k) {
      if (k < count) archive.object([&] { describe_entry(k); });
    });
  });
  archive.require_size(key, found_count, count);
}

/// `columns` are the names of the training table.
template <class Real>
void describe_model(auto& archive, Model<Real>& model, const Names& columns, ModelUse use) {
  const ErrorContext context{"formula"};
  archive.field("formula", model.formula);
  if (archive.is_loading())
    archive.run_validation([&] { model = compile_model<Real>({context, model.formula}, columns, use); });
  archive.field("intercept", model.has_intercept);
  describe_objects(archive, "variables", model.variables.size(),
                   [&](Index k) { describe_variable(archive, model.variables[k], model.get_name(k)); });
  if (archive.is_loading()) archive.run_validation([&] { assign_columns(context, model); });
  archive.reserve_values("formula", static_cast<double>(model.count_columns()));
  if (model.absorbed.empty()) return;
  describe_objects(archive, "absorbed", std::ssize(model.absorbed), [&](Index k) {
    std::vector<double>& combinations = SignedSpan(model.absorbed)[k].combinations;
    archive.field("combinations", combinations);
    archive.require_ascending("combinations", combinations);
  });
}

}  // namespace regress::detail::formula
