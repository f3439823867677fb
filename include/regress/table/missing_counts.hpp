#pragma once

#include <ostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "regress/table/detail/grid.hpp"
#include "regress/table/detail/name_index.hpp"

namespace regress {

/// The name of each column of a table with its number of missing values, in the table's order.
class MissingCounts {
 public:
  using value_type = std::pair<std::string, Index>;

  explicit MissingCounts(std::vector<value_type> counts) : counts_(std::move(counts)) {
    for (const auto& [name, count] : counts_) index_.add(name);
  }

  auto begin() const { return counts_.begin(); }
  auto end() const { return counts_.end(); }
  std::size_t size() const { return counts_.size(); }

  Index at(std::string_view name) const {
    return counts_[index_.get_index({"MissingCounts", "at"}, name)].second;
  }
  Index operator[](std::string_view name) const { return at(name); }

  Index total() const {
    Index sum = 0;
    for (const auto& [name, count] : counts_) sum += count;
    return sum;
  }

  friend std::ostream& operator<<(std::ostream& out, const MissingCounts& counts) {
    std::vector<detail::GridColumn> grid{{{"column"}, false}, {{"missing"}, true}};
    for (const auto& [name, count] : counts) {
      grid[0].cells.push_back(detail::format_for_display(name));
      grid[1].cells.push_back(detail::concat(count));
    }
    detail::print_grid(out, grid);
    return out;
  }

 private:
  std::vector<value_type> counts_;
  detail::NameIndex index_;
};

}  // namespace regress
