#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <istream>
#include <string>
#include <string_view>
#include <utility>

#include "regress/table/detail/text.hpp"

namespace regress::detail::csv {

inline std::string to_utf8(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

/// The prefix of messages about a file.
inline std::string format_call(std::string_view function, const std::filesystem::path& path) {
  return concat(function, "(\"", to_utf8(path), "\")");
}

/// The text of a stream without its byte-order mark: the bytes as they are, or UTF-8 for UTF-16.
class TextInput {
 public:
  explicit TextInput(std::istream& stream) : stream_(&stream) {}

  bool is_exhausted() const { return is_exhausted_; }
  std::size_t get_bytes_read() const { return bytes_read_; }

  /// Whether the text is the bytes of the stream. It is known after the first `fill`.
  bool is_unconverted() const { return encoding_ == Encoding::bytes; }

  /// Ends the input, because the caller has all `bytes` of the stream. Returns their text.
  std::string_view finish_with(std::string_view bytes) {
    is_exhausted_ = true;
    bytes_read_ = bytes.size();
    remove_prefix(bytes, utf8_mark);
    return bytes;
  }

  /// Appends to `text` until it has `size` bytes or the stream ends. Spare capacity is filled by one read.
  void fill(ErrorContext context, std::string& text, std::size_t size) {
    while (!is_exhausted_ && text.size() < size) {
      const std::size_t old_size = text.size();
      const bool is_first_block = bytes_read_ == 0;
      const std::size_t spare = std::max(text.capacity() - old_size, min_block_bytes);
      // A block has an even size, for UTF-16, and holds any byte-order mark.
      append_block(context, text, std::max<std::size_t>(std::min(size - old_size, spare) / 2 * 2, 4));

      std::string_view block = std::string_view(text).substr(old_size);
      if (is_first_block) read_byte_order_mark(context, block);
      if (encoding_ != Encoding::bytes) {
        text.replace(old_size, std::string::npos, convert_utf16(context, block));
      } else if (is_first_block) {
        text.erase(0, text.size() - block.size());
      }
    }
  }

 private:
  enum class Encoding { bytes, little_endian, big_endian };
  static constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";
  static constexpr std::size_t min_block_bytes = std::size_t{1} << 16;

  void append_block(ErrorContext context, std::string& text, std::size_t block_size) {
    if (stream_->fail()) fail<IoError>(context, "the stream is not open, or an earlier read from it failed");
    const std::size_t old_size = text.size();
    text.resize_and_overwrite(old_size + block_size, [](char*, std::size_t size) { return size; });
    std::size_t count = 0;
    try {
      // The buffer is read directly, so that reaching the end triggers none of the stream's exceptions.
      count = static_cast<std::size_t>(
          stream_->rdbuf()->sgetn(text.data() + old_size, static_cast<std::streamsize>(block_size)));
    } catch (const std::ios_base::failure& error) {
      text.resize(old_size);
      fail<IoError>(context, "reading failed after ", bytes_read_, " bytes: ", error.what());
    }
    text.resize(old_size + count);
    is_exhausted_ = count < block_size;
    bytes_read_ += count;
  }

  void read_byte_order_mark(ErrorContext context, std::string_view& bytes) {
    if (bytes.starts_with("PK\x03\x04") || bytes.starts_with("\x1F\x8B")) {
      fail<IoError>(context, "this is a workbook or a compressed file, not text; save or unpack it as CSV");
    }
    if (remove_prefix(bytes, "\xFF\xFE")) {
      encoding_ = Encoding::little_endian;
    } else if (remove_prefix(bytes, "\xFE\xFF")) {
      encoding_ = Encoding::big_endian;
    } else {
      remove_prefix(bytes, utf8_mark);
    }
  }

  std::string convert_utf16(ErrorContext context, std::string_view bytes) {
    const std::size_t high = encoding_ == Encoding::big_endian ? 0 : 1;
    std::u16string units = std::exchange(pending_surrogate_, {});
    for (std::size_t k = 0; k + 1 < bytes.size(); k += 2) {
      units += static_cast<char16_t>(static_cast<unsigned char>(bytes[k + high]) << 8U |
                                     static_cast<unsigned char>(bytes[k + 1 - high]));
    }
    if (!units.empty() && (units.back() & 0xFC00U) == 0xD800U) {
      pending_surrogate_ = units.back();
      units.pop_back();
    }
    if (is_exhausted_ && (bytes.size() % 2 != 0 || !pending_surrogate_.empty()))
      fail<IoError>(context, "the UTF-16 text ends in the middle of a character");
    try {
      return to_utf8(units);
    } catch (const std::runtime_error&) {
      fail<IoError>(context, "the text starts with the mark of UTF-16, but is not valid UTF-16");
    }
  }

  std::istream* stream_;
  Encoding encoding_ = Encoding::bytes;
  std::u16string pending_surrogate_;
  std::size_t bytes_read_ = 0;
  bool is_exhausted_ = false;
};

}  // namespace regress::detail::csv
