#include "regress/solvers/categorical/source.hpp"

namespace regress::detail {

template std::unique_ptr<const SparseSource> make_categorical_source(ColumnBlocks, NamesProvider);

}  // namespace regress::detail
