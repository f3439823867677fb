// Any bytes give a model or an InvalidArgument, and a model computes the same terms from a table and a row.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "regress/formula/formula_transformer.hpp"

namespace {

using namespace regress;
using namespace regress::detail::formula;

constexpr detail::ErrorContext context{"formula_fuzzer"};

void require(bool condition) {
  if (!condition) std::abort();
}

const Table& get_table() {
  static const Table table{{"y", {1, 3, 2, 5, 4, 7}},
                           {"x", {0.5, 1, 2, 2, 4, 9}},
                           {"a b", {-1, 0, 0, 0, 1, 2}},
                           {"g", {"u", "v", "w", "u", "v", "w"}},
                           {"h", {"p", "p", "p", "q", "q", "q"}}};
  return table;
}

/// The canonical text of each variable parses to the same text.
void check_names(const Model<>& model) {
  for (const Variable<>& variable : model.variables) {
    std::string text;
    append_node(text, variable.syntax, model.columns);
    if (!variable.is_in_term) continue;
    const Model<> again = compile_model({context, text}, model.columns, ModelUse::transformer);
    require(again.variables.size() == 1 && again.get_name(0) == format_node(variable.syntax, model.columns));
  }
}

/// A single row has the same columns as the first row of the table.
void check_first_row(const Model<>& model, const std::shared_ptr<const Frame<>>& frame) {
  const TermSource<> source(frame, model.terms, {});
  detail::Scratch scratch;
  const ConstTile tile = source.tile({0, source.rows()}, scratch);
  const std::vector<Cell> cells{1.0, 0.5, -1.0, "u", "p"};
  Workspace workspace(get_row_workspace_size(model));
  const std::span<const double> row = transform_row(context, model, cells, workspace);
  require(std::ssize(row) == tile.cols() && model.get_column_names(model.columns).size() == row.size());
  for (Index j = 0; frame->get_table_row(0) == 0 && j < tile.cols(); ++j)
    require(row.data()[j] == tile(0, j));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr Index max_evaluated_columns = 2000;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const bool has_response = text.find('~', 1) != std::string_view::npos;
  Model<> model;
  try {
    model = compile_model({context, text}, get_table().names(),
                          has_response ? ModelUse::regression : ModelUse::transformer);
  } catch (const InvalidArgument& error) {
    require(std::string_view(error.what()).contains("at position"));
    return 0;
  }
  require(std::ssize(model.terms) <= max_term_count);
  check_names(model);
  try {
    const auto frame = fit_model(context, model, get_table(), {}, MissingRows::drop);
    for (const AbsorbedTerm& term : model.absorbed) encode_absorbed_term(*frame, term);
    if (model.count_columns() <= max_evaluated_columns) check_first_row(model, frame);
  } catch (const InvalidArgument&) {
    return 0;
  }
  return 0;
}
