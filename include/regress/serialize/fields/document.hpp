#pragma once

// A complete file, of any kind of model.

#include "regress/serialize/fields/compose.hpp"
#include "regress/serialize/fields/inference.hpp"
#include "regress/serialize/fields/moments.hpp"
#include "regress/serialize/fields/polynomial.hpp"
#include "regress/serialize/fields/splitters.hpp"

namespace regress::detail::files {

template <class Model>
void describe_document(Archive& archive, Model& model) {
  archive.object([&] {
    std::string format = "regress";
    archive.field("format", format);
    archive.require(format == "regress", "format", " is ", format_quoted(format), " but must be \"regress\"");
    archive.describe_version();
    archive.ignore("metadata");
    describe_fields(archive, model);
  });
}

}  // namespace regress::detail::files
