#pragma once

#include <iosfwd>
#include <string>
#include <utility>

#include "regress/serialize/detail/archive.hpp"

#ifdef REGRESS_COMPILED
#include <nlohmann/json_fwd.hpp>
#else
#include "regress/serialize/detail/json_reader.hpp"
#include "regress/serialize/detail/json_writer.hpp"
#endif

// The only uses of the JSON reader and writer. They do not depend on the type of the model, so
// regress::compiled builds them once.
namespace regress::detail::files {

template <class Json>
class JsonReader;

template <class Json>
class JsonWriter;

/// Parses `stream` to its end and passes the document to `describe_root`. Error messages start with `origin`.
template <class Json = nlohmann::json>
void read_json(std::istream& stream, const std::string& origin, FunctionRef<void(Archive&)> describe_root) {
  JsonReader<Json> reader(stream, origin);
  describe_root(reader);
}

/// The JSON text of the document that `describe_root` describes.
template <class Json = nlohmann::json>
std::string write_json(FunctionRef<void(Archive&)> describe_root) {
  JsonWriter<Json> writer("save");
  describe_root(writer);
  return std::move(writer).text();
}

#ifdef REGRESS_COMPILED
extern template void read_json(std::istream&, const std::string&, FunctionRef<void(Archive&)>);
extern template std::string write_json(FunctionRef<void(Archive&)>);
#endif

}  // namespace regress::detail::files
