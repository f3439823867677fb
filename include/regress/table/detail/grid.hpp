#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <ostream>
#include <string>
#include <vector>

#include "regress/core/finite.hpp"
#include "regress/table/detail/text.hpp"

// Cells as aligned text.
namespace regress::detail {

struct GridColumn {
  Names cells;
  bool align_right = false;
};

/// Six significant digits, but all the digits before the point of a number below 1e15.
inline std::string format_for_display(double value) {
  if (is_nan(value)) return "NaN";
  std::array<char, 32> digits{};
  char* const end = digits.data() + digits.size();
  const bool is_large = std::abs(value) >= 1e5 && std::abs(value) < 1e15;
  return {digits.data(), is_large
                             ? std::to_chars(digits.data(), end, value, std::chars_format::fixed, 0).ptr
                             : std::to_chars(digits.data(), end, value, std::chars_format::general, 6).ptr};
}

inline void print_grid(std::ostream& out, const std::vector<GridColumn>& grid) {
  const auto get_width = [](const std::string& cell) {
    return cell.size() -
           static_cast<std::size_t>(std::count_if(cell.begin(), cell.end(), is_utf8_continuation));
  };
  Names lines(grid.empty() ? 0 : grid.front().cells.size());
  for (const GridColumn& column : grid) {
    std::size_t width = 0;
    for (const std::string& cell : column.cells) width = std::max(width, get_width(cell));
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const std::string& cell = column.cells[i];
      const std::string padding(width - get_width(cell), ' ');
      lines[i] += concat(column.align_right ? padding + cell : cell + padding, "  ");
    }
  }
  for (const std::string& line : lines) out << line.substr(0, line.find_last_not_of(' ') + 1) << '\n';
}

}  // namespace regress::detail
