#pragma once

#include <array>
#include <cstddef>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "regress/inference/detail/number_text.hpp"

namespace regress {

enum class TableFormat { text, markdown, latex };

namespace detail {

/// `text` on one line, in which `format` interprets no character.
inline std::string escape_text(std::string_view text, TableFormat format) {
  std::string escaped;
  for (const char c : format_for_display(text, text.size())) {
    if (format == TableFormat::text) {
      escaped += c;
    } else if (format == TableFormat::markdown) {
      // The last three would otherwise form automatic links and emoji.
      const bool is_markup = std::string_view("\\`*_[]<>|&~$^@").contains(c) ||
                             (c == '/' && escaped.ends_with(':')) || (c == '.' && escaped.ends_with("www")) ||
                             (c == ':' && escaped.contains(':'));
      escaped += concat(is_markup ? "\\" : "", c);
    } else if (const std::size_t index = std::string_view("\\~^<>|").find(c);
               index != std::string_view::npos) {
      constexpr std::array commands{"backslash", "asciitilde", "asciicircum", "less", "greater", "bar"};
      escaped += concat("\\text", commands[index], "{}");
    } else if (std::string_view("[]*`\"").contains(c) || (c == '-' && escaped.ends_with('-'))) {
      escaped += concat('{', c, '}');  // They would be options of the preceding line break, or ligatures.
    } else {
      escaped += concat(std::string_view("&%$#_{}").contains(c) ? "\\" : "", c);
    }
  }
  return escaped;
}

/// A printed `number` with its significance `stars`.
inline std::string mark_up_number(std::string number, const std::string& stars, TableFormat format) {
  if (format != TableFormat::latex) return number + escape_text(stars, format);
  if (number.empty() || !is_digit(number.back())) return number;
  if (const std::size_t index = number.find('e'); index != std::string::npos)
    number = concat(number.substr(0, index), " \\times 10^{", std::stoi(number.substr(index + 1)), '}');
  return concat('$', number, stars.empty() ? "" : "{}^{" + stars + '}', '$');
}

/// Rows of cells that are already escaped, in sections. The first section is the header.
using TableSections = std::vector<std::vector<Names>>;

inline std::string join_cells(const Names& cells, std::string_view separator) {
  std::string line;
  for (const std::string& cell : cells) line += concat(&cell == cells.data() ? "" : separator, cell);
  return line;
}

/// Pads the stars or the parenthesis at the end of `cell` to three characters, which aligns the last digits.
inline std::string pad_suffix(const std::string& cell) {
  const std::size_t suffix_size = cell.size() - (cell.find_last_not_of("*)") + 1);
  return cell + std::string(suffix_size < 3 ? 3 - suffix_size : 0, ' ');
}

template <class Real = double>
std::string render_text_table(const TableSections& sections) {
  std::vector<GridColumn> grid(sections.front().front().size());
  for (const std::vector<Names>& section : sections) {
    for (std::size_t j = 0; j < grid.size(); ++j) {
      grid[j].align_right = j > 0;
      for (const Names& row : section) grid[j].cells.push_back(j == 0 ? row[j] : pad_suffix(row[j]));
      if (!section.empty()) grid[j].cells.emplace_back();
    }
  }
  std::ostringstream text;
  print_grid(text, grid);
  return concat(text.str(), stars_legend, '\n');
}

/// The header must have one row.
template <class Real = double>
std::string render_markdown_table(const TableSections& sections) {
  std::string text;
  for (const std::vector<Names>& section : sections) {
    for (const Names& row : section) text += concat("| ", join_cells(row, " | "), " |\n");
    if (&section == sections.data())
      text += concat("|:--|", join_cells(Names(section[0].size() - 1, "--:|"), ""), '\n');
  }
  return concat(text, '\n', escape_text(stars_legend, TableFormat::markdown), '\n');
}

/// It needs no package.
template <class Real = double>
std::string render_latex_table(const TableSections& sections) {
  const std::size_t column_count = sections.front().front().size();
  std::string text = concat("\\begin{tabular}{l", std::string(column_count - 1, 'c'), "}\n\\hline\n");
  for (const std::vector<Names>& section : sections) {
    for (const Names& row : section) text += concat(join_cells(row, " & "), " \\\\\n");
    if (!section.empty()) text += "\\hline\n";
  }
  return concat(text, "\\multicolumn{", column_count, "}{l}{", stars_legend, "} \\\\\n\\end{tabular}\n");
}

}  // namespace detail
}  // namespace regress
