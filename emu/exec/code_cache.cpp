#include "emu/exec/code_cache.hpp"

#include <algorithm>

#include "emu/exec/wave_runner.hpp"

namespace gcn::emu {

CodeCache::CodeCache() { runners_.reserve(kMostRunners); }
CodeCache::~CodeCache() = default;

std::unique_ptr<WaveRunner> CodeCache::take(const Dispatch& dispatch, std::span<Observer* const> observers) {
  const std::lock_guard lock(mutex_);
  const auto found = std::find_if(runners_.rbegin(), runners_.rend(),
                                  [&](const auto& runner) { return runner->suits(dispatch, observers); });
  if (found == runners_.rend()) return nullptr;
  std::unique_ptr<WaveRunner> runner = std::move(*found);
  runners_.erase(std::next(found).base());

  return runner;
}

void CodeCache::keep(std::unique_ptr<WaveRunner> runner) {
  const std::lock_guard lock(mutex_);
  if (runners_.size() == kMostRunners) runners_.erase(runners_.begin());
  runners_.push_back(std::move(runner));
}

}  // namespace gcn::emu
