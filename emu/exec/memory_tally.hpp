#pragma once

#include <cstddef>
#include <memory>
#include <utility>

namespace gcn::emu {

/// Adds up the sizes of shared objects for as long as each one lives.
class MemoryTally {
 public:
  template <class T>
  std::shared_ptr<const T> share(std::unique_ptr<T> object, size_t bytes) {
    *total_ += bytes;
    return {object.release(), [total = total_, bytes](const T* dead) {
              *total -= bytes;
              delete dead;
            }};
  }

  size_t total() const { return *total_; }

 private:
  std::shared_ptr<size_t> total_ = std::make_shared<size_t>(0);
};

}  // namespace gcn::emu
