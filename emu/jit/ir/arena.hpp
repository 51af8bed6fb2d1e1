// Memory for what lives only while one region is compiled. That is some hundred short lists, and the heap or
// the library's pool would take an eighth of the time for them.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <map>
#include <memory_resource>
#include <utility>
#include <vector>

namespace gcn::emu::jit {

/// While it lives, its thread's Lists and Maps come from it. None of them may outlive it.
class Arena {
 public:
  Arena() : outer_(std::exchange(current, this)) {}
  ~Arena() { current = outer_; }

  template <class T>
  class Allocator {
   public:
    using value_type = T;

    Allocator() = default;
    template <class Other>
    explicit Allocator(const Allocator<Other>& /*other*/) {}

    T* allocate(size_t count) { return static_cast<T*>(arena_->take(size_class_of(count))); }
    void deallocate(T* first, size_t count) { arena_->give_back(first, size_class_of(count)); }
    bool operator==(const Allocator&) const = default;

   private:
    static size_t size_class_of(size_t count) {
      static_assert(alignof(T) <= alignof(std::max_align_t));
      return std::bit_width((count * sizeof(T) - 1) | (kSmallestBlock - 1));
    }

    Arena* arena_ = current;
  };

 private:
  static constexpr size_t kSmallestBlock = 32;
  /// Enough for most regions.
  static constexpr size_t kFirstBytes = size_t{64} << 10;

  void* take(size_t size_class) {
    void*& block = free_blocks_[size_class];
    return block != nullptr ? std::exchange(block, *static_cast<void**>(block))
                            : memory_.allocate(size_t{1} << size_class);
  }
  void give_back(void* block, size_t size_class) {
    *static_cast<void**>(block) = std::exchange(free_blocks_[size_class], block);
  }

  static inline thread_local Arena* current = nullptr;
  Arena* outer_;
  // These change through `current`, though its owner never touches the arena.
  mutable std::pmr::monotonic_buffer_resource memory_{kFirstBytes, std::pmr::new_delete_resource()};
  /// By the logarithm of their size. Each begins with the address of the next.
  mutable std::array<void*, 64> free_blocks_{};
};

template <class T>
using List = std::vector<T, Arena::Allocator<T>>;
template <class Key, class T>
using Map = std::map<Key, T, std::less<>, Arena::Allocator<std::pair<const Key, T>>>;

}  // namespace gcn::emu::jit
