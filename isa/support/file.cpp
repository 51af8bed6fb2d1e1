#include "isa/support/file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "isa/support/error.hpp"

namespace gcn {
namespace {

namespace fs = std::filesystem;
using Pieces = std::span<const std::span<const uint8_t>>;

[[noreturn]] void fail_on_file(std::string_view verb, const fs::path& path, int error) {
  throw InputError(fmt::format("cannot {} '{}': {}", verb, path.string(), std::strerror(error)));
}

[[noreturn]] void fail_on_size(const fs::path& path, size_t limit) {
  throw InputError(fmt::format("'{}' is larger than the limit of {} bytes", path.string(), limit));
}

template <typename Container>
Container read_whole(const fs::path& path, size_t limit) {
  InputFile file(path, limit);
  Container content;
  content.reserve(file.expected_size());
  typename Container::value_type block[1 << 16];
  while (const size_t count = file.read(block, sizeof block)) {
    content.insert(content.end(), block, block + count);
  }
  return content;
}

// These return 0 or an errno.
int write_pieces(int descriptor, Pieces pieces) {
  for (std::span<const uint8_t> rest : pieces) {
    while (!rest.empty()) {
      const ssize_t count = ::write(descriptor, rest.data(), rest.size());
      if (count < 0 && errno != EINTR) return errno;
      if (count > 0) rest = rest.subspan(static_cast<size_t>(count));
    }
  }
  return 0;
}

int write_and_close(int descriptor, Pieces pieces) {
  if (descriptor < 0) return errno;
  const int error = write_pieces(descriptor, pieces);
  return ::close(descriptor) != 0 && error == 0 ? errno : error;
}

int write_by_renaming(const fs::path& path, const struct stat* old, Pieces pieces) {
  static std::atomic<unsigned> serial;
  std::error_code no_such_file;
  fs::path target = fs::canonical(path, no_such_file);  // A symbolic link stays one.
  if (no_such_file) target = path;
  const fs::path draft = target.parent_path() / fmt::format(".gcn-{}-{}.tmp", getpid(), serial++);
  int error = write_and_close(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), pieces);
  if (error == 0 && old != nullptr && ::chmod(draft.c_str(), old->st_mode & 0777) != 0) error = errno;
  if (error == 0 && ::rename(draft.c_str(), target.c_str()) != 0) error = errno;
  if (error != 0) ::unlink(draft.c_str());
  return error;
}

int write_anywhere(const fs::path& path, Pieces pieces) {
  if (path == "-" || path == "/dev/stdout") {
    return std::fflush(stdout) != 0 ? errno : write_pieces(STDOUT_FILENO, pieces);
  }
  if (path == "/dev/stderr") return write_pieces(STDERR_FILENO, pieces);
  struct stat old{};
  if (::stat(path.c_str(), &old) != 0) return write_by_renaming(path, nullptr, pieces);
  if (S_ISREG(old.st_mode)) return write_by_renaming(path, &old, pieces);
  return write_and_close(::open(path.c_str(), O_WRONLY | O_CLOEXEC), pieces);
}

}  // namespace

InputFile::InputFile(const fs::path& path, size_t limit)
    : path_(path),
      descriptor_(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)),
      limit_(limit) {
  if (descriptor_ < 0) fail_on_file("read", path, errno);
  struct stat status{};
  if (::fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode)) {
    expected_size_ = static_cast<size_t>(status.st_size);
  }
  if (expected_size_ <= limit && !S_ISDIR(status.st_mode)) return;
  ::close(descriptor_);
  if (S_ISDIR(status.st_mode)) fail_on_file("read", path, EISDIR);
  fail_on_size(path, limit);
}

InputFile::~InputFile() { ::close(descriptor_); }

size_t InputFile::read(void* buffer, size_t capacity) {
  const ssize_t count = TEMP_FAILURE_RETRY(::read(descriptor_, buffer, capacity));
  if (count < 0) fail_on_file("read", path_, errno);
  consumed_ += static_cast<size_t>(count);
  if (consumed_ > limit_) fail_on_size(path_, limit_);
  return static_cast<size_t>(count);
}

std::vector<uint8_t> read_file(const fs::path& path, size_t limit) {
  return read_whole<std::vector<uint8_t>>(path, limit);
}

std::string read_text(const fs::path& path, size_t limit) {
  std::string text = read_whole<std::string>(path, limit);
  size_t kept = 0;
  for (size_t i = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0; i < text.size(); ++i) {
    if (text[i] != '\r' || text[i + 1] != '\n') text[kept++] = text[i];
  }
  text.resize(kept);
  return text;
}

void write_file(const fs::path& path, Pieces pieces) {
  if (const int error = write_anywhere(path, pieces)) fail_on_file("write", path, error);
}

void write_file(const fs::path& path, std::span<const uint8_t> bytes) { write_file(path, Pieces(&bytes, 1)); }

void write_file(const fs::path& path, std::string_view text) {
  write_file(path, std::span(reinterpret_cast<const uint8_t*>(text.data()), text.size()));
}

TemporaryDirectory::TemporaryDirectory() {
  std::error_code error;
  std::string pattern = fs::temp_directory_path(error) / "gcn-XXXXXX";
  if (error) fail_on_file("make a directory in", "$TMPDIR", error.value());
  if (::mkdtemp(pattern.data()) == nullptr) fail_on_file("make the directory", pattern, errno);
  path_ = pattern;
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace gcn
