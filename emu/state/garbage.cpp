#include "emu/state/garbage.hpp"

#include <array>
#include <cstring>

#include "emu/state/host_simd.hpp"
#include "emu/state/lanes.hpp"

namespace gcn::emu {
namespace {

alignas(64) constexpr Lanes kNoise = [] {
  Lanes noise{};
  for (unsigned i = 0; i < kWaveSize; ++i) noise[i] = static_cast<uint32_t>(derive_garbage_key(0x6c6473, i));
  return noise;
}();

using EightDwords = uint32_t __attribute__((vector_size(32)));
using SixteenDwords = uint32_t __attribute__((vector_size(64)));

template <class Piece>
void fill_row(std::byte* row, size_t bytes, uint64_t& key) {
  key = key * 6364136223846793005U + 1442695040888963407U;
  const auto salt = static_cast<uint32_t>(key >> 32);
  for (size_t at = 0; at < bytes; at += sizeof(Piece)) {
    Piece piece;
    std::memcpy(&piece, &kNoise[at / 4], sizeof piece);
    piece ^= salt;
    std::memcpy(row + at, &piece, sizeof piece);
  }
}

// Every wave starts with this, so it must cost no more than the stores: one row of noise, salted per row.
template <class Piece>
void fill_rows(std::span<std::byte> storage, uint64_t key) {
  for (; storage.size() >= sizeof(Lanes); storage = storage.subspan(sizeof(Lanes))) {
    fill_row<Piece>(storage.data(), sizeof(Lanes), key);
  }
  fill_row<EightDwords>(storage.data(), storage.size(), key);
}

GCN_FOR_AVX2 void fill_rows_with_avx2(std::span<std::byte> storage, uint64_t key) {
  fill_rows<EightDwords>(storage, key);
}
GCN_FOR_AVX512 void fill_rows_with_avx512(std::span<std::byte> storage, uint64_t key) {
  fill_rows<SixteenDwords>(storage, key);
}

}  // namespace

void fill_with_garbage(std::span<std::byte> storage, uint64_t key) {
  // All copies give the same bytes.
  static const auto fill = std::array{fill_rows<EightDwords>, fill_rows_with_avx2,
                                      fill_rows_with_avx512}[static_cast<size_t>(chosen_host_simd())];
  fill(storage, key);
}

}  // namespace gcn::emu
