// The work of fill_with_garbage, for callers that cannot afford the call.
#pragma once

#include <cstring>

#include "emu/state/garbage.hpp"
#include "emu/state/lanes.hpp"

namespace gcn::emu::garbage {

alignas(64) inline constexpr Lanes kNoise = [] {
  Lanes noise{};
  for (unsigned i = 0; i < kWaveSize; ++i) noise[i] = static_cast<uint32_t>(derive_garbage_key(0x6c6473, i));
  return noise;
}();

using EightDwords = uint32_t __attribute__((vector_size(32)));
using SixteenDwords = uint32_t __attribute__((vector_size(64)));

template <class Piece>
void fill_register(std::byte* to, size_t bytes, uint64_t& key) {
  key = key * 6364136223846793005U + 1442695040888963407U;
  const auto salt = static_cast<uint32_t>(key >> 32);
  for (size_t at = 0; at < bytes; at += sizeof(Piece)) {
    Piece piece;
    std::memcpy(&piece, &kNoise[at / 4], sizeof piece);
    piece ^= salt;
    std::memcpy(to + at, &piece, sizeof piece);
  }
}

// Every wave starts with this, so it must cost no more than the stores. Each 256 bytes are one fixed pattern
// of noise, with a salt of their own.
template <class Piece>
void fill_registers(std::span<std::byte> storage, uint64_t key) {
  for (; storage.size() >= sizeof(Lanes); storage = storage.subspan(sizeof(Lanes))) {
    fill_register<Piece>(storage.data(), sizeof(Lanes), key);
  }
  fill_register<EightDwords>(storage.data(), storage.size(), key);
}

}  // namespace gcn::emu::garbage
