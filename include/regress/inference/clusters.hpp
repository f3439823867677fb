#pragma once

#include <concepts>
#include <string>
#include <utility>
#include <vector>

#include "regress/inference/detail/cluster_labels.hpp"

namespace regress {

/// The groups of rows within which errors may be correlated, for `Cov::cluster`: one or two vectors of
/// numbers or strings, or columns of a table. Copies share the encoded labels.
class Clusters {
 public:
  Clusters() = default;

  explicit Clusters(detail::ClusterLabels labels) { dimensions_.push_back(std::move(labels)); }

  Clusters(detail::ClusterLabels first, detail::ClusterLabels second) {
    dimensions_.push_back(std::move(first));
    dimensions_.push_back(std::move(second));
  }

  /// `Clusters(table, {"firm"})` or `Clusters(table, {"firm", "year"})`.
  template <detail::NamedColumns TableType>
  Clusters(const TableType& table, const Names& names) {
    constexpr detail::ErrorContext context = detail::ClusterLabels::context;
    if (names.empty() || names.size() > 2)
      detail::fail(context, "names has ", names.size(), " entries but must have 1 or 2");
    for (const std::string& name : names) dimensions_.emplace_back(table.column(context, name), name);
  }

  template <detail::NamedColumns TableType, std::convertible_to<std::string> Name>
  Clusters(const TableType& table, const Name& name) : Clusters(table, Names{std::string(name)}) {}

  const std::vector<detail::ClusterLabels>& get_dimensions() const { return dimensions_; }

 private:
  std::vector<detail::ClusterLabels> dimensions_;
};

}  // namespace regress
