#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gcn {

inline constexpr size_t kMaxFileSize = size_t{1} << 30;
inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// Everything here throws InputError, naming the file and the reason.

// A file read piece by piece. The path "-" is standard input.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path, size_t limit = kMaxFileSize);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  // Returns the number of bytes read: 0 at the end.
  size_t read(void* buffer, size_t capacity);
  // The size of a regular file, and 0 for a pipe or a device.
  size_t expected_size() const { return expected_size_; }

 private:
  std::filesystem::path path_;
  int descriptor_;
  size_t limit_;
  size_t expected_size_ = 0;
  size_t consumed_ = 0;
};

std::vector<uint8_t> read_file(const std::filesystem::path& path, size_t limit = kMaxFileSize);
// Drops a byte order mark, and turns CRLF and CR into LF.
std::string read_text(const std::filesystem::path& path, size_t limit = kMaxFileSize);

// Replaces the file in one step, so that a failure leaves the old one as it was. Devices and pipes
// are written in place. The path "-" is standard output.
void write_file(const std::filesystem::path& path, std::span<const uint8_t> bytes);
void write_file(const std::filesystem::path& path, std::string_view text);

struct OutputFile {
  std::filesystem::path path;
  std::string head;
  std::span<const std::byte> rest;  // Follows the head, and is not copied.
};

// As write_file, but none is replaced until all are written.
void write_files(std::span<const OutputFile> files);

// Standard output, a device or a pipe, which is written in place.
bool is_stream(const std::filesystem::path& path);

// Removes what write_file had begun in a directory when those processes were killed.
void remove_drafts_of(const std::set<pid_t>& processes, const std::filesystem::path& directory);

// While it lives, no other process holds one for the same directory.
class DirectoryLock {
 public:
  explicit DirectoryLock(const std::filesystem::path& directory);
  DirectoryLock(const DirectoryLock&) = delete;
  DirectoryLock& operator=(const DirectoryLock&) = delete;
  ~DirectoryLock();

 private:
  int descriptor_;
};

// Also throws if anything printed earlier was lost.
void flush_standard_output();

// Throws now if write_file is sure to fail, so that no long run is wasted.
void require_writable(const std::filesystem::path& path);

// A fresh directory that is removed, with all it holds, by the destructor.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace gcn
