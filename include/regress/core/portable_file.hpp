#pragma once

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string_view>
#include <system_error>

namespace regress::detail {

/// The file operations of `replace_file` in standard C++, which has no owners, descriptors or sync.
class OutputFile {
 public:
  OutputFile() = default;

  static std::optional<int> find_descriptor(const std::filesystem::path& /*path*/) { return std::nullopt; }
  static OutputFile open_in_place(const std::filesystem::path& path) { return OutputFile(path); }
  static OutputFile create_replacement(const std::filesystem::path& path,
                                       const std::filesystem::path& /*target*/) {
    return OutputFile(path);
  }
  static void sync_directory(const std::filesystem::path& /*directory*/) {}

  void copy_access_rights(const std::filesystem::path& target) const {
    if (exists(target)) permissions(path_, status(target).permissions());
  }

  void write(std::string_view bytes) {
    stream_.write(bytes.data(), std::ssize(bytes)).flush();
    check_stream();
  }

  void sync_and_close() {
    stream_.close();
    check_stream();
  }

 private:
  explicit OutputFile(const std::filesystem::path& path) : path_(path), stream_(path, std::ios::binary) {
    check_stream();
  }

  void check_stream() const {
    if (!stream_) throw std::system_error(errno != 0 ? errno : EIO, std::generic_category());
  }

  std::filesystem::path path_;
  std::ofstream stream_;
};

}  // namespace regress::detail
