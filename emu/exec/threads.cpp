#include "emu/exec/threads.hpp"

#include <pthread.h>
#include <sched.h>

#include <exception>
#include <string>
#include <system_error>
#include <vector>

namespace gcn::emu {
namespace {

struct Task {
  void run() noexcept {
    try {
      work(index);
    } catch (...) {
      failure = std::current_exception();
      stop = true;
    }
  }

  const std::function<void(size_t)>& work;
  size_t index;
  std::atomic<bool>& stop;
  std::exception_ptr failure;
  pthread_t thread{};
  /// Those that its thread may use once it has begun. Null if it begins with all of them.
  const cpu_set_t* cores = nullptr;
};

void* run_task(void* argument) {
  Task& task = *static_cast<Task*>(argument);
  if (task.cores != nullptr) sched_setaffinity(0, sizeof *task.cores, task.cores);
  task.run();
  return nullptr;
}

/// Linux often queues a new thread behind the one that made it, and takes longer to move it than a short
/// launch lasts. So it begins on one of the other `cores`. False if that is not possible.
bool start_elsewhere(Task& task, const cpu_set_t& cores) {
  cpu_set_t others = cores;
  if (const int own = sched_getcpu(); own >= 0 && own < CPU_SETSIZE) CPU_CLR(own, &others);
  pthread_attr_t attributes;
  if (CPU_COUNT(&others) == 0 || pthread_attr_init(&attributes) != 0) return false;
  task.cores = &cores;
  const bool has_started = pthread_attr_setaffinity_np(&attributes, sizeof others, &others) == 0 &&
                           pthread_create(&task.thread, &attributes, run_task, &task) == 0;
  pthread_attr_destroy(&attributes);
  if (!has_started) task.cores = nullptr;
  return has_started;
}

}  // namespace

void widen_own_heap(size_t touched_bytes) {
  // A larger block would get a mapping of its own.
  constexpr size_t kBlockBytes = 120'000;
  std::vector<std::string> blocks(128);
  for (std::string& block : blocks) block.reserve(kBlockBytes);
  for (size_t used = 0; used < touched_bytes / kBlockBytes; ++used) blocks[used].resize(kBlockBytes);
  // The heap stays open below the highest block. A list without a lock, so that a fork finds none held.
  struct Top {
    std::string block;
    Top* next;
  };
  static std::atomic<Top*> tops = nullptr;
  auto* const top = new Top{std::move(blocks.back()), nullptr};
  top->next = tops.exchange(top);
}

void run_on_threads(size_t count, std::atomic<bool>& stop, const std::function<void(size_t)>& work) {
  std::vector<Task> tasks;
  tasks.reserve(count);
  for (size_t index = 0; index < count; ++index) tasks.push_back({work, index, stop});
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) CPU_ZERO(&cores);

  size_t started = 1;
  int error = 0;
  while (started < count && error == 0) {
    Task& task = tasks[started];
    if (!start_elsewhere(task, cores)) error = pthread_create(&task.thread, nullptr, run_task, &task);
    if (error == 0) ++started;
  }
  if (error == 0) {
    tasks.front().run();
  } else {
    stop = true;
  }
  for (size_t index = 1; index < started; ++index) pthread_join(tasks[index].thread, nullptr);

  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start a thread");
  for (const Task& task : tasks) {
    if (task.failure) std::rethrow_exception(task.failure);
  }
}

}  // namespace gcn::emu
