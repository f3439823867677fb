#pragma once

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <istream>
#include <string>

#include "regress/serialize/any_model.hpp"
#include "regress/serialize/detail/json_document.hpp"
#include "regress/serialize/fields/document.hpp"

namespace regress {

namespace detail::files {

template <class Model>
Model read_model(std::istream& stream, const std::string& origin) {
  Model model;
  read_json(stream, origin, [&](Archive& archive) { describe_document(archive, model); });
  return model;
}

}  // namespace detail::files

/// Reads what `save` wrote, to the end of the stream. `Model` is the type that was saved; without it, the
/// result is an `AnyModel`. Anything but a complete, consistent file throws an `IoError` that names the
/// field.
template <class Model = AnyModel>
std::remove_cvref_t<Model> load(std::istream& stream) {
  return detail::files::read_model<std::remove_cvref_t<Model>>(stream, "load");
}

template <class Model = AnyModel>
std::remove_cvref_t<Model> load(std::istream&& stream) {
  return load<Model>(stream);
}

template <class Model = AnyModel>
std::remove_cvref_t<Model> load(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) {
    const std::error_code error(errno != 0 ? errno : EIO, std::generic_category());
    detail::fail<IoError>({"load"}, "cannot open \"", path.string(), "\": ", error.message());
  }
  return detail::files::read_model<std::remove_cvref_t<Model>>(
      file, detail::concat("load: \"", path.string(), '"'));
}

}  // namespace regress
