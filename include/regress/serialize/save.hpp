#pragma once

#include <filesystem>
#include <ostream>
#include <string>
#include <type_traits>

#include "regress/core/replace_file.hpp"
#include "regress/serialize/detail/json_document.hpp"
#include "regress/serialize/fields/document.hpp"

namespace regress {

class AnyModel;

namespace detail::files {

/// Takes a copy, because the descriptions that also serve for loading write to the model.
template <class Model>
std::string format_model(Model model) {
  static_assert(!std::is_same_v<Model, AnyModel>, "regress: an AnyModel cannot be saved; copy its file");
  return write_json([&](Archive& archive) { describe_document(archive, model); });
}

template <class Real = double>
void write_model_file(const std::filesystem::path& path, const std::string& text) {
  replace_file({"save"}, path, text);
}

#ifdef REGRESS_COMPILED
extern template void write_model_file(const std::filesystem::path&, const std::string&);
#endif

}  // namespace detail::files

/// Writes a fitted estimator, a `Polynomial`, `Moments`, an `OlsResult` or a `GlmResult` as JSON, in the
/// format of docs/model_files.md.
template <class Model>
void save(const Model& model, std::ostream& stream) {
  const std::string text = detail::files::format_model(model);
  try {
    if (stream.write(text.data(), std::ssize(text)).flush()) return;
  } catch (const std::ios_base::failure& error) {
    detail::fail<IoError>({"save"}, "cannot write to the stream: ", error.what());
  }
  detail::fail<IoError>({"save"}, "cannot write to the stream");
}

template <class Model>
void save(const Model& model, std::ostream&& stream) {
  save(model, stream);
}

/// The same, atomically: whatever goes wrong, `path` holds all of the old file or all of the new one.
template <class Model>
void save(const Model& model, const std::filesystem::path& path) {
  detail::files::write_model_file(path, detail::files::format_model(model));
}

}  // namespace regress
