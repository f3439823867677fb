#include "regress/table/table.hpp"

template regress::Table regress::Table::describe<double>() const;
template void regress::detail::print_table(std::ostream&, const ColumnStore&);
