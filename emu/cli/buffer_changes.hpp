#pragma once

#include <cstddef>
#include <functional>
#include <string_view>
#include <vector>

#include "emu/launchfile/launch_set.hpp"

namespace gcn::cli {

/// Tells which buffer arguments a launch changed, without keeping a copy of them.
class BufferChanges {
 public:
  /// After LaunchSet::prepare, and before the launch runs.
  explicit BufferChanges(const emu::LaunchSet& launch_set) : launch_set_(launch_set) {
    for (const emu::TypedArgument& typed : launch_set.arguments()) hashes_.push_back(hash_of(typed));
  }

  std::vector<size_t> changed_arguments() const {
    std::vector<size_t> changed;
    for (size_t index = 0; index < hashes_.size(); ++index) {
      if (hash_of(launch_set_.arguments()[index]) != hashes_[index]) changed.push_back(index);
    }
    return changed;
  }

 private:
  static size_t hash_of(const emu::TypedArgument& typed) {
    const emu::Buffer* buffer = typed.argument.buffer.get();
    if (buffer == nullptr) return 0;
    return std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(buffer->bytes().data()), buffer->size()});
  }

  const emu::LaunchSet& launch_set_;
  std::vector<size_t> hashes_;
};

}  // namespace gcn::cli
