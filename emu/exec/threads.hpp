#pragma once

#include <atomic>
#include <cstddef>
#include <functional>

namespace gcn::emu {

/// Calls work(index) for each index below `count`: for 0 on this thread, and for each other on one of its
/// own. Where one throws, or cannot be started, it sets `stop` for the others, waits for them, and throws
/// that.
void run_on_threads(size_t count, std::atomic<bool>& stop, const std::function<void(size_t)>& work);

/// glibc opens the heap of a thread a page at a time, with a system call and a page fault for each, and
/// closes it again when a launch ends. This opens some megabytes for good, and touches so many bytes of them.
void widen_own_heap(size_t touched_bytes);

}  // namespace gcn::emu
