// The threads and locks of a driver, which lives inside another's program.
#pragma once

#include <csignal>
#include <mutex>
#include <thread>
#include <utility>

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

}  // namespace gcn::host
