#pragma once

#include <cstddef>
#include <istream>
#include <iterator>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>
#include <vector>

#include "regress/serialize/detail/field_path.hpp"

namespace regress::detail::files {

/// The maximum nesting depth of objects and arrays.
inline constexpr std::size_t max_nesting = 64;

/// Builds a document from the events of nlohmann's parser. Unlike its own builder, this one knows in which
/// field a syntax error lies, limits the nesting, and rejects duplicate keys.
template <class Json>
class JsonParser {
 public:
  JsonParser(std::istream& stream, std::string origin) : path_(std::move(origin)) {
    if (!stream) path_.fail(" cannot be read: the stream has failed");
    try {
      Json::sax_parse(std::istreambuf_iterator<char>(stream), std::istreambuf_iterator<char>(), this);
    } catch (const std::ios_base::failure& error) {
      path_.fail(" cannot be read: ", error.code().message());
    }
  }

  const Json& document() const { return document_; }
  std::size_t value_count() const { return value_count_; }

  // The parser's events.
  bool null() { return add(nullptr); }
  bool boolean(bool flag) { return add(flag); }
  bool number_integer(typename Json::number_integer_t number) { return add(number); }
  bool number_unsigned(typename Json::number_unsigned_t number) { return add(number); }
  bool number_float(double number, const std::string& /*spelling*/) { return add(number); }
  bool string(std::string& text) { return add(std::move(text)); }
  bool binary(typename Json::binary_t& /*bytes*/) { return false; }
  bool start_object(std::size_t /*size*/) { return open(Json::value_t::object); }
  bool start_array(std::size_t /*size*/) { return open(Json::value_t::array); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(std::string& name) {
    const auto [field, is_new] = open_.back()->emplace(std::move(name), nullptr);
    path_.enter(field.key());
    if (!is_new) path_.fail(" appears twice");
    slot_ = &*field;
    return true;
  }

  bool parse_error(std::size_t /*index*/, const std::string& /*token*/, const std::exception& error) {
    const std::string_view message = error.what();  // It starts with a code in brackets.
    path_.fail(" is truncated or is not JSON: ",
               format_for_display(message.substr(message.find(' ') + 1), 200));
  }

 private:
  Json& store_value(Json value) {
    ++value_count_;
    if (!open_.empty() && open_.back()->is_array()) {
      path_.enter(static_cast<Index>(open_.back()->size()));
      slot_ = &open_.back()->emplace_back();
    }
    return *slot_ = std::move(value);
  }

  bool add(Json value) {
    store_value(std::move(value));
    return finish();
  }

  bool open(Json empty) {
    open_.push_back(&store_value(std::move(empty)));
    if (open_.size() > max_nesting)
      path_.fail(" is nested too deeply; the limit is ", max_nesting, " levels");
    return true;
  }

  bool close() {
    open_.pop_back();
    return finish();
  }

  bool finish() {
    if (!open_.empty()) path_.leave();
    return true;
  }

  FieldPath path_;
  Json document_;
  std::vector<Json*> open_;
  Json* slot_ = &document_;  // Where the next value goes.
  std::size_t value_count_ = 0;
};

}  // namespace regress::detail::files
