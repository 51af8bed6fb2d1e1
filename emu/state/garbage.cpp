#include "emu/state/garbage.hpp"

#include <array>

#include "emu/state/garbage_fill.hpp"
#include "emu/state/host_simd.hpp"

namespace gcn::emu {
namespace {

using namespace garbage;

GCN_FOR_AVX2 void fill_with_avx2(std::span<std::byte> storage, uint64_t key) {
  fill_registers<EightDwords>(storage, key);
}
GCN_FOR_AVX512 void fill_with_avx512(std::span<std::byte> storage, uint64_t key) {
  fill_registers<SixteenDwords>(storage, key);
}

}  // namespace

void fill_with_garbage(std::span<std::byte> storage, uint64_t key) {
  // The bytes are the same with every instruction set.
  static const auto fill = std::array{fill_registers<EightDwords>, fill_with_avx2,
                                      fill_with_avx512}[static_cast<size_t>(chosen_host_simd())];
  fill(storage, key);
}

}  // namespace gcn::emu
