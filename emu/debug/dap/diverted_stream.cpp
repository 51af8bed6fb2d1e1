#include "emu/debug/dap/diverted_stream.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace gcn::debug::dap {
namespace {

ssize_t checked_call(ssize_t result) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), "cannot divert a standard stream");
  return result;
}

}  // namespace

DivertedStream::DivertedStream(int descriptor)
    : descriptor_(descriptor),
      original_(checked_call(fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1))) {
  const int file = checked_call(memfd_create("gcnemu dap", 0));
  dup2(file, descriptor_);
  close(file);
}

DivertedStream::~DivertedStream() {
  std::fflush(nullptr);
  dup2(original_, descriptor_);
  close(original_);
}

std::string DivertedStream::take() const {
  std::fflush(nullptr);
  std::string text(checked_call(lseek(descriptor_, 0, SEEK_CUR)), '\0');
  text.resize(checked_call(pread(descriptor_, text.data(), text.size(), 0)));
  lseek(descriptor_, 0, SEEK_SET);
  return text;
}

}  // namespace gcn::debug::dap
