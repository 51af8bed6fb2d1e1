// The work of fill_with_garbage, for callers that cannot afford the call.
#pragma once

#include <cstring>
#include <utility>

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

inline uint32_t next_salt(uint64_t& key) {
  key = key * 6364136223846793005U + 1442695040888963407U;
  return static_cast<uint32_t>(key >> 32);
}

template <class Piece>
void fill_register(std::byte* to, size_t bytes, uint64_t& key) {
  const uint32_t salt = next_salt(key);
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

/// The same bytes, but not in those of the first 64 registers that have a bit in `skipped`.
inline void fill_all_but(std::span<Lanes> registers, uint64_t skipped, uint64_t key) {
  for (Lanes& lanes : registers) {
    if (std::exchange(skipped, skipped >> 1) % 2 != 0) {
      next_salt(key);
    } else {
      fill_register<EightDwords>(reinterpret_cast<std::byte*>(lanes.data()), sizeof lanes, key);
    }
  }
}

/// The same bytes, but only in each eight dwords that have their bit in `octets`.
template <size_t kDwords>
void fill_octets(std::array<uint32_t, kDwords>& dwords, uint32_t octets, uint64_t key) {
  std::array<uint32_t, (kDwords + kWaveSize - 1) / kWaveSize> salts;
  for (uint32_t& salt : salts) salt = next_salt(key);
  for_each_lane(octets & first_lanes(kDwords / 8), [&](unsigned octet) {
    EightDwords piece;
    std::memcpy(&piece, &kNoise[8 * octet % kWaveSize], sizeof piece);
    piece ^= salts[8 * octet / kWaveSize];
    std::memcpy(&dwords[8 * octet], &piece, sizeof piece);
  });
}

}  // namespace gcn::emu::garbage
