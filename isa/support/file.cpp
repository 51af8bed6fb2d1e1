#include "isa/support/file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <list>

#include "isa/support/error.hpp"

namespace gcn {
namespace {

namespace fs = std::filesystem;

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
int write_content(int descriptor, const OutputFile& file) {
  for (std::span<const std::byte> rest : {std::as_bytes(std::span(file.head)), file.rest}) {
    while (!rest.empty()) {
      const ssize_t count = ::write(descriptor, rest.data(), rest.size());
      if (count < 0 && errno != EINTR) return errno;
      if (count > 0) rest = rest.subspan(static_cast<size_t>(count));
    }
  }
  return 0;
}

int write_and_close(int descriptor, const OutputFile& file) {
  if (descriptor < 0) return errno;
  const int error = write_content(descriptor, file);
  return ::close(descriptor) != 0 && error == 0 ? errno : error;
}

bool is_standard_output(const fs::path& path) { return path == "-" || path == "/dev/stdout"; }

std::string draft_prefix(pid_t process) { return fmt::format(".gcn-{}-", process); }

int write_stream(const OutputFile& file) {
  if (is_standard_output(file.path))
    return std::fflush(stdout) != 0 ? errno : write_content(STDOUT_FILENO, file);
  if (file.path == "/dev/stderr") return write_content(STDERR_FILENO, file);
  return write_and_close(::open(file.path.c_str(), O_WRONLY | O_CLOEXEC), file);
}

// While it lives, signals wait: one that ended the process would leave the draft behind.
class SignalsHeld {
 public:
  SignalsHeld() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &previous_);
  }
  ~SignalsHeld() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_{};
};

// New content beside the file that it is to replace. The destructor removes it unless it has.
class Draft {
 public:
  explicit Draft(const OutputFile& file) : file_(file) {
    static std::atomic<unsigned> serial;
    std::error_code no_such_file;
    target_ = fs::canonical(file.path, no_such_file);  // A symbolic link stays one.
    if (no_such_file) target_ = file.path;
    path_ = target_.parent_path() / fmt::format("{}{}.tmp", draft_prefix(getpid()), serial++);
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { ::unlink(path_.c_str()); }

  void write() const {
    const int descriptor = ::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (const int error = write_and_close(descriptor, file_)) fail_on_file("write", file_.path, error);
    struct stat old{};
    if (::stat(target_.c_str(), &old) == 0 && ::chmod(path_.c_str(), old.st_mode & 0777) != 0) {
      fail_on_file("write", file_.path, errno);
    }
  }

  void replace_target() const {
    if (::rename(path_.c_str(), target_.c_str()) != 0) fail_on_file("write", file_.path, errno);
  }

 private:
  const OutputFile& file_;
  fs::path target_;
  fs::path path_;
};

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
    if (text[i] != '\r' || text[i + 1] != '\n') text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
  return text;
}

bool is_stream(const fs::path& path) {
  std::error_code absent;
  if (is_standard_output(path) || path == "/dev/stderr") return true;
  return fs::exists(path, absent) && !fs::is_regular_file(path, absent);
}

void remove_drafts_of(const std::set<pid_t>& processes, const fs::path& directory) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory, ignored)) {
    if (entry.path().extension() != ".tmp") continue;
    for (const pid_t process : processes) {
      if (entry.path().filename().string().starts_with(draft_prefix(process))) fs::remove(entry, ignored);
    }
  }
}

DirectoryLock::DirectoryLock(const fs::path& directory)
    : descriptor_(::open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  if (TEMP_FAILURE_RETRY(::flock(descriptor_, LOCK_EX)) == 0) return;
  const int error = descriptor_ < 0 ? ENOENT : errno;
  ::close(descriptor_);
  fail_on_file("lock the directory", directory, error);
}

DirectoryLock::~DirectoryLock() {
  ::flock(descriptor_, LOCK_UN);  // A child may have inherited the descriptor.
  ::close(descriptor_);
}

void write_files(std::span<const OutputFile> files) {
  std::vector<const OutputFile*> replaced;
  for (const OutputFile& file : files) {
    if (!is_stream(file.path)) {
      replaced.push_back(&file);
    } else if (const int error = write_stream(file)) {
      fail_on_file("write", file.path, error);
    }
  }
  if (replaced.empty()) return;
  const SignalsHeld held;
  std::list<Draft> drafts;
  for (const OutputFile* file : replaced) drafts.emplace_back(*file).write();
  for (const Draft& draft : drafts) draft.replace_target();
}

void write_file(const fs::path& path, std::span<const uint8_t> bytes) {
  const OutputFile file{path, "", std::as_bytes(bytes)};
  write_files({&file, 1});
}

void write_file(const fs::path& path, std::string_view text) {
  write_file(path, std::span(reinterpret_cast<const uint8_t*>(text.data()), text.size()));
}

void flush_standard_output() {
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return;
  throw InputError(fmt::format("cannot write standard output: {}", std::strerror(errno)));
}

void require_writable(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) fail_on_file("write", path, EISDIR);
  if (path == "-" || fs::exists(path, ignored)) return;
  if (::access((path.parent_path() / ".").c_str(), W_OK) != 0) fail_on_file("write", path, errno);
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
