#pragma once

#include <filesystem>
#include <fstream>

#if defined(__unix__) || defined(__APPLE__)
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <istream>
#include <streambuf>
#include <system_error>

#include "regress/core/parallel.hpp"

namespace regress::detail::csv {

/// A binary input stream that supports only block reads. Threads share a large read from a regular file,
/// because copying it from the page cache would otherwise take a third of the time of `read_csv`.
class InputFile : private std::streambuf, public std::istream {
 public:
  explicit InputFile(const std::filesystem::path& path)
      : std::istream(this), descriptor_(::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) setstate(failbit);
    offset_ = descriptor_ < 0 ? -1 : ::lseek(descriptor_, 0, SEEK_CUR);
  }
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile() override {
    if (descriptor_ >= 0) ::close(descriptor_);
  }

  int get_descriptor() const { return descriptor_; }

 private:
  std::streamsize xsgetn(char* output, std::streamsize size) override {
    const Range all{0, size};
    const Index block_size = offset_ < 0 ? size : Index{1} << 22;
    Indices counts(static_cast<std::size_t>(all.chunk_count(block_size)));
    parallel_for(std::ssize(counts), true,
                 [&](Index k) { counts.data()[k] = read_block(output, all.chunk(k, block_size)); });
    Index total = 0;
    for (const Index count : counts) {
      total += count;
      if (count < block_size) break;
    }
    if (offset_ >= 0) offset_ += total;
    return total;
  }

  /// Returns the number of bytes read, which is less than requested only at the end of the file.
  Index read_block(char* output, Range block) const {
    Index next = block.first;
    while (next < block.end()) {
      const auto size = static_cast<std::size_t>(block.end() - next);
      const auto count = offset_ < 0 ? ::read(descriptor_, output + next, size)
                                     : ::pread(descriptor_, output + next, size, offset_ + next);
      if (count == 0) break;
      if (count > 0) {
        next += count;
      } else if (errno != EINTR) {
        throw failure("read", std::error_code(errno, std::generic_category()));
      }
    }
    return next - block.first;
  }

  int descriptor_;
  off_t offset_;  ///< Negative for a pipe.
};

}  // namespace regress::detail::csv
#else
namespace regress::detail::csv {

struct InputFile : std::ifstream {
  explicit InputFile(const std::filesystem::path& path) : std::ifstream(path, std::ios::binary) {}

  static int get_descriptor() { return -1; }
};

}  // namespace regress::detail::csv
#endif
