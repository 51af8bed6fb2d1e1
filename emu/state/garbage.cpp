#include "emu/state/garbage.hpp"

#include <array>

#include "emu/state/garbage_rows.hpp"
#include "emu/state/host_simd.hpp"

namespace gcn::emu {
namespace {

using namespace garbage;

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
