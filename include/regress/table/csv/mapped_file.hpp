#pragma once

#include <cstddef>
#include <string_view>

#ifdef __linux__
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <csignal>
#endif

namespace regress::detail::csv {

/// The content of an open file without a copy, or nothing where that would be unsafe.
///
/// Reading a mapping raises SIGBUS if the file is truncated meanwhile. So the file is mapped only under a
/// read lease, which makes writers wait. Linux grants one to the owner of a file that nobody has open for
/// writing.
class MappedFile {
 public:
  explicit MappedFile([[maybe_unused]] int descriptor) {
#ifdef __linux__
    // A waiting writer signals the holder. SIGURG is ignored by default, and F_SETOWN then disables it.
    if (::fcntl(descriptor, F_SETSIG, SIGURG) != 0 || ::fcntl(descriptor, F_SETLEASE, F_RDLCK) != 0) return;
    ::fcntl(descriptor, F_SETOWN, 0);
    descriptor_ = descriptor;
    struct stat status = {};
    if (::fstat(descriptor, &status) != 0) return;
    const auto size = static_cast<std::size_t>(status.st_size);
    void* const start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (start != MAP_FAILED) bytes_ = {static_cast<const char*>(start), size};
#endif
  }

  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  ~MappedFile() {
#ifdef __linux__
    if (!bytes_.empty()) ::munmap(const_cast<char*>(bytes_.data()), bytes_.size());
    if (descriptor_ >= 0) ::fcntl(descriptor_, F_SETLEASE, F_UNLCK);
#endif
  }

  std::string_view get_bytes() const { return bytes_; }

 private:
  [[maybe_unused]] int descriptor_ = -1;
  std::string_view bytes_;
};

}  // namespace regress::detail::csv
