#include "regress/csv.hpp"

namespace regress::detail::csv {

template Table parse_all(Parser&);
template Table parse_next_chunk(Parser&, Index, std::size_t);
template void write_table(ErrorContext, const Table&, FunctionRef<void(std::string_view)>);

}  // namespace regress::detail::csv
