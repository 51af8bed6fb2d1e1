// The threads and locks of a driver, which lives inside another's program.
#pragma once

#include <csignal>
#include <mutex>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace gcn::host {

/// The API's lock: every call of OpenCL or HIP holds it, except while it waits or calls the host back.
inline std::timed_mutex& api_mutex() {
  static auto* const mutex = new std::timed_mutex;
  return *mutex;
}

/// For code that holds the API's lock.
template <class Action>
auto without_api_lock(Action action) {
  struct Relock {
    ~Relock() { api_mutex().lock(); }
  } const relock;
  api_mutex().unlock();
  return action();
}

/// A thread that lasts as long as the process. It leaves the process's signals to the host's own threads.
template <class Body>
void start_background_thread(Body body) {
  struct SignalsBlocked {
    SignalsBlocked() {
      sigset_t blocked;
      sigfillset(&blocked);
      for (const int own : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGPIPE}) sigdelset(&blocked, own);
      pthread_sigmask(SIG_BLOCK, &blocked, &previous);
    }
    ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &previous, nullptr); }

    sigset_t previous{};
  } const blocked;
  std::thread(std::move(body)).detach();
}

/// glibc opens the heap of a thread a page at a time, with a system call and a page fault for each. That
/// slows the compiling of a kernel, unless this has opened some megabytes beforehand. They stay open while
/// the result lives, which lies above them.
[[nodiscard]] inline std::string widen_own_heap() {
  // A larger block would get a mapping of its own.
  constexpr size_t kBlockBytes = 120'000;
  std::vector<std::string> blocks(128);
  for (std::string& block : blocks) block.reserve(kBlockBytes);
  // Only large kernels reach the others, whose pages are left untouched.
  for (size_t used = 0; used < 16; ++used) blocks[used].resize(kBlockBytes);
  return std::move(blocks.back());
}

}  // namespace gcn::host
