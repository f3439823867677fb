#include "regress/json.hpp"
#include "regress/serialize/detail/json_reader.hpp"
#include "regress/serialize/detail/json_writer.hpp"

namespace regress::detail::files {

template void read_json(std::istream&, const std::string&, FunctionRef<void(Archive&)>);
template std::string write_json(FunctionRef<void(Archive&)>);
template void write_model_file(const std::filesystem::path&, const std::string&);
template void describe_registered_estimator(Archive&, EstimatorPointer);
template void read_any_part(Archive&, AnyPart&);

}  // namespace regress::detail::files
