#include "regress/linear/detail/elastic_net_search.hpp"

namespace regress::detail {

template Path compute_elastic_net_path(const Dataset&, const PathOptions&, double);
template ElasticNetSearchResult cross_validate_elastic_net(const Dataset&, const Folds&,
                                                           std::span<const ElasticNetSettings>,
                                                           const AlphaGrid&, const ProgressCallback&);

}  // namespace regress::detail
