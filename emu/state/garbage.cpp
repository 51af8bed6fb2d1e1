#include "emu/state/garbage.hpp"

#include <cstring>

#include "emu/state/host_simd.hpp"
#include "emu/state/lanes.hpp"

namespace gcn::emu {
namespace {

constexpr Lanes kNoise = [] {
  Lanes noise{};
  for (unsigned i = 0; i < kWaveSize; ++i) noise[i] = static_cast<uint32_t>(derive_garbage_key(0x6c6473, i));
  return noise;
}();

// Every wave starts with this, so it must cost no more than the stores: one row of noise, salted per row.
void fill_rows(std::span<std::byte> storage, uint64_t key) {
  using Piece = uint32_t __attribute__((vector_size(32)));
  const auto fill_row = [&key](std::byte* row, size_t bytes) {
    key = key * 6364136223846793005U + 1442695040888963407U;
    const auto salt = static_cast<uint32_t>(key >> 32);
    for (size_t at = 0; at < bytes; at += sizeof(Piece)) {
      Piece piece;
      std::memcpy(&piece, &kNoise[at / 4], sizeof piece);
      piece ^= salt;
      std::memcpy(row + at, &piece, sizeof piece);
    }
  };
  for (; storage.size() >= sizeof(Lanes); storage = storage.subspan(sizeof(Lanes))) {
    fill_row(storage.data(), sizeof(Lanes));
  }
  fill_row(storage.data(), storage.size());
}

GCN_FOR_AVX2 void fill_rows_with_avx2(std::span<std::byte> storage, uint64_t key) { fill_rows(storage, key); }

}  // namespace

void fill_with_garbage(std::span<std::byte> storage, uint64_t key) {
  static const auto fill = widest_host_simd() >= HostSimd::avx2 ? fill_rows_with_avx2 : fill_rows;
  fill(storage, key);
}

}  // namespace gcn::emu
