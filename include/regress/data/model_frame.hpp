#pragma once

#include <memory>
#include <string>
#include <vector>

#include "regress/core/error.hpp"
#include "regress/data/categorical.hpp"
#include "regress/data/row_set.hpp"

namespace regress {

class Table;

namespace detail {

/// The terms of a formula, evaluated on the rows of a table that have no missing value in a used column. It
/// must not outlive the table or the terms.
struct ModelFrame {
  RowSet rows = {};  ///< The indices of those rows in the table, ascending. Each other member has only these.
  Index table_row_count = 0;
  std::shared_ptr<const RowSource> X = {};  ///< Has names, and no intercept column. It may have no columns.
  std::shared_ptr<const RowSource> y = {};  ///< Null under `Response::omitted`.
  Vec offset = {};                          ///< Empty if there is none.
  std::vector<Factor> absorbed = {};        ///< No code is `no_level`. `first_column` is ignored.
};

enum class Response { omitted, included };

/// The fitted terms of a formula. Results hold them through this interface, so a program that uses no formula
/// does not compile their code.
class ModelTerms {
 public:
  ModelTerms() = default;
  ModelTerms(const ModelTerms&) = delete;
  ModelTerms& operator=(const ModelTerms&) = delete;
  virtual ~ModelTerms() = default;

  /// Applies the training state to `table`. Throws for a level that was not seen in training.
  virtual ModelFrame evaluate(ErrorContext context, const Table& table, Response response) const = 0;

  virtual std::string get_response_name() const = 0;

  /// The name of each factor of `ModelFrame::absorbed`.
  virtual Names get_absorbed_names() const = 0;
};

}  // namespace detail
}  // namespace regress
