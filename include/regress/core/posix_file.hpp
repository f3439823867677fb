#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/xattr.h>
#endif

#include <cerrno>
#include <charconv>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace regress::detail {

/// The file operations of `replace_file` on POSIX systems. They throw `std::system_error`.
class OutputFile {
 public:
  OutputFile() = default;
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(OutputFile other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~OutputFile() {
    if (descriptor_ >= 0) ::close(descriptor_);
  }

  /// The file descriptor of this process that `path` names, as /dev/fd/1 does.
  static std::optional<int> find_descriptor(const std::filesystem::path& path) {
    const std::string name = path.filename().string();
    int descriptor = 0;
    const auto [end, status] = std::from_chars(name.data(), name.data() + name.size(), descriptor);
    std::error_code error;
    const bool is_descriptor = status == std::errc{} && end == name.data() + name.size() &&
                               equivalent(path.parent_path(), "/dev/fd", error);
    return is_descriptor ? std::optional(descriptor) : std::nullopt;
  }

  /// A descriptor is duplicated, because opening its name again would lose its offset and its append mode.
  static OutputFile open_in_place(const std::filesystem::path& path) {
    const std::optional<int> descriptor = find_descriptor(path);
    if (descriptor == STDOUT_FILENO) std::fflush(stdout);
    return OutputFile(descriptor ? ::fcntl(*descriptor, F_DUPFD_CLOEXEC, 0)
                                 : ::open(path.c_str(), O_WRONLY | O_CLOEXEC));
  }

  /// Creates `path`. If `target` exists, it must be writable, and only the owner can open the new file so
  /// far.
  static OutputFile create_replacement(const std::filesystem::path& path,
                                       const std::filesystem::path& target) {
    const bool has_target = exists(target);
    if (has_target) check_result(::faccessat(AT_FDCWD, target.c_str(), W_OK, AT_EACCESS));
    return OutputFile(
        ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, has_target ? 0600 : 0666));
  }

  /// Copies the owner, group, mode and access control list of `target`, if it exists. Only root can keep
  /// another user as the owner, so anyone else may replace only a file that its group or everyone may write.
  void copy_access_rights(const std::filesystem::path& target) const {
    struct stat old = {};
    struct stat current = {};
    if (::stat(target.c_str(), &old) != 0) return;
    check_result(::fstat(descriptor_, &current));
    if ((current.st_uid != old.st_uid || current.st_gid != old.st_gid) &&
        ::fchown(descriptor_, old.st_uid, old.st_gid) != 0) {
      const bool keeps_group = ::fchown(descriptor_, static_cast<uid_t>(-1), old.st_gid) == 0;
      // Another group gets no more than everyone had.
      if (!keeps_group) old.st_mode &= ~mode_t{S_IRWXG} | (old.st_mode & S_IRWXO) << 3U;
      if (current.st_uid != old.st_uid && (old.st_mode & (S_IWGRP | S_IWOTH)) == 0)
        throw std::system_error(make_error_code(std::errc::operation_not_permitted));
    }
#ifdef __linux__
    constexpr const char* acl_name = "system.posix_acl_access";
    std::string acl(std::size_t{1} << 16, '\0');
    if (const auto size = ::getxattr(target.c_str(), acl_name, acl.data(), acl.size()); size > 0) {
      check_result(::fsetxattr(descriptor_, acl_name, acl.data(), static_cast<std::size_t>(size), 0));
    } else {
      ::fremovexattr(descriptor_, acl_name);  // It may have inherited one from its directory.
    }
#endif
    ::fchmod(descriptor_, old.st_mode & 07777U);  // This fails only where the file system has no modes.
  }

  void write(std::string_view bytes) {
    unsynced_size_ += bytes.size();
    while (!bytes.empty()) {
      const auto count = ::write(descriptor_, bytes.data(), bytes.size());
      if (count < 0 && errno == EINTR) continue;
      bytes.remove_prefix(static_cast<std::size_t>(check_result(count)));
    }
#ifdef __linux__
    // The disk works while the next blocks are produced, which shortens the wait in `sync_and_close`.
    if (unsynced_size_ >= std::size_t{4} << 20) {
      ::sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE);
      unsynced_size_ = 0;
    }
#endif
  }

  /// Without the sync, a power failure could keep the file's new name and lose its content.
  void sync_and_close() {
    if (::fsync(descriptor_) != 0 && errno != EINVAL)
      check_result(-1);  // EINVAL: the file system has no sync.
    check_result(::close(std::exchange(descriptor_, -1)));
  }

  /// Makes a rename durable, unless the directory cannot be opened for reading.
  static void sync_directory(const std::filesystem::path& directory) {
    const int descriptor = ::open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0) OutputFile(descriptor).sync_and_close();
  }

 private:
  explicit OutputFile(int descriptor) : descriptor_(check_result(descriptor)) {}

  template <class Result>
  static Result check_result(Result result) {
    if (result < 0) throw std::system_error(errno, std::generic_category());
    return result;
  }

  int descriptor_ = -1;
  std::size_t unsynced_size_ = 0;
};

}  // namespace regress::detail
