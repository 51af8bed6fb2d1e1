#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace gcn::emu {

/// A key for one piece of fresh storage, from the key of what holds it and its own number.
constexpr uint64_t derive_garbage_key(uint64_t parent, uint64_t number) {
  const uint64_t mixed = (parent ^ (parent >> 29) ^ (number + 1) * 0x9e3779b97f4a7c15U) * 0xbf58476d1ce4e5b9U;
  return mixed ^ (mixed >> 32);
}

/// Fills fresh storage with bytes that depend on `key` alone. The size must be a multiple of 32.
void fill_with_garbage(std::span<std::byte> storage, uint64_t key);

}  // namespace gcn::emu
