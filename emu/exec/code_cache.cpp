#include "emu/exec/code_cache.hpp"

#include <algorithm>

#include "emu/exec/wave_runner.hpp"

namespace gcn::emu {

CodeCache::CodeCache() { runners_.reserve(kMostRunners); }
CodeCache::~CodeCache() = default;

std::unique_ptr<WaveRunner> CodeCache::take(const Dispatch& dispatch, std::span<Observer* const> observers,
                                            size_t thread) {
  const std::lock_guard lock(mutex_);
  const auto found = std::find_if(runners_.rbegin(), runners_.rend(), [&](const Kept& kept) {
    return kept.thread == thread && kept.runner->suits(dispatch, observers);
  });
  if (found == runners_.rend()) return nullptr;
  std::unique_ptr<WaveRunner> runner = std::move(found->runner);
  runners_.erase(std::next(found).base());
  return runner;
}

void CodeCache::keep(std::unique_ptr<WaveRunner> runner, size_t thread) {
  const std::lock_guard lock(mutex_);
  if (runners_.size() == kMostRunners) runners_.erase(runners_.begin());
  runners_.push_back({std::move(runner), thread});
}

}  // namespace gcn::emu
