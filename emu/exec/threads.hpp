#pragma once

#include <atomic>
#include <cstddef>
#include <functional>

namespace gcn::emu {

/// Calls work(index) for each index below `count`: for 0 on this thread, and for each other on one of its
/// own. Where one throws, or cannot be started, it sets `stop` for the others, waits for them, and throws
/// that.
void run_on_threads(size_t count, std::atomic<bool>& stop, const std::function<void(size_t)>& work);

}  // namespace gcn::emu
