// A libFuzzer target for the CSV reader and writer. See README.md in this directory.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <regress/csv.hpp>
#include <sstream>
#include <string>

namespace {

using regress::CsvOptions;
using regress::Table;

void require(bool condition) {
  if (!condition) std::abort();
}

/// Values below 128 leave everything to be inferred.
CsvOptions make_options(unsigned bits) {
  CsvOptions options;
  if (bits < 128) return options;
  const bool alternative = (bits & 2U) != 0;
  if ((bits & 1U) != 0) options.delimiter = alternative ? ' ' : ';';
  if ((bits & 4U) != 0) options.header = alternative;
  if ((bits & 8U) != 0) options.thousands = alternative ? ' ' : '.';
  if ((bits & 16U) != 0) (alternative ? options.skip_rows : options.skip_footer) = 1;
  if ((bits & 32U) != 0 && alternative) options.nrows = 2;
  options.units_row = (bits & 32U) != 0 && !alternative;
  if ((bits & 64U) != 0) (alternative ? options.names : options.na_values) = {"a", "-1"};
  return options;
}

/// A table can be printed, and written as a file with the same names, text and numbers.
void check_round_trip(const Table& table) {
  std::ostringstream printed;
  printed << table;
  std::stringstream file;
  regress::write_csv(table, file);
  CsvOptions options{
      .delimiter = ',', .header = true, .names = table.names(), .skip_rows = 0, .skip_footer = 0};
  for (const std::string& name : table.names()) {
    if (table.column({}, name).type != regress::detail::ColumnType::numeric)
      options.text_columns.push_back(name);
  }
  const Table copy = regress::read_csv(file, options);
  require(copy.rows() == table.rows());
  for (const std::string& name : table.names()) {
    const regress::detail::Column& column = table.column({}, name);
    if (column.type != regress::detail::ColumnType::numeric) {
      require(copy.text(name) == table.text(name));
    } else if (table.rows() > 0) {
      require(std::memcmp(column.numbers.data(), copy.vector(name).data(),
                          sizeof(double) * static_cast<std::size_t>(table.rows())) == 0);
    }
  }
}

/// The cells that a window of `window` bytes finds, row by row.
regress::Names read_cells(const std::string& text, const CsvOptions& options, std::size_t window) {
  std::istringstream stream(text);
  regress::detail::csv::Parser parser("fuzz", stream, options);
  regress::Names cells;
  for (Table chunk = window == 0 ? parser.read_all() : parser.read_chunk(3, window); chunk.rows() > 0;
       chunk = parser.read_chunk(3, window)) {
    for (std::size_t i = 0; i < static_cast<std::size_t>(chunk.rows()); ++i)
      cells.push_back(chunk.text("column_1")[i]);
  }
  return cells;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {  // NOLINT(*-naming)
  if (size == 0) return 0;
  const std::string text(data + 1, data + size);
  CsvOptions options = make_options(data[0]);
  Table table;
  try {
    table = regress::read_csv(std::istringstream(text), options);
  } catch (const regress::Error&) {
    return 0;
  }
  check_round_trip(table);
  try {
    // With nothing left to infer, neither the window nor the column types change a spelling.
    options = {.delimiter = options.delimiter.value_or(','),
               .header = false,
               .skip_rows = 0,
               .decimal = '.',
               .skip_footer = 0};
    const regress::Names cells = read_cells(text, options, 1 + data[0] % 32U);
    options.all_text = true;
    require(cells == read_cells(text, options, 0));
  } catch (const regress::Error&) {
    return 0;
  }
  return 0;
}
