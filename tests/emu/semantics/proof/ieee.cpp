#include "tests/emu/semantics/proof/ieee.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "isa/support/half.hpp"

namespace gcn::test {

double IeeeFormat::value(uint64_t bits) const {
  if (mantissa_bits == kF16.mantissa_bits) return from_half(bits);
  if (mantissa_bits == kF32.mantissa_bits) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  return std::bit_cast<double>(bits);
}

uint64_t IeeeFormat::bits(long double number) const {
  if (mantissa_bits == kF32.mantissa_bits) return std::bit_cast<uint32_t>(static_cast<float>(number));
  if (mantissa_bits == kF64.mantissa_bits) return std::bit_cast<uint64_t>(static_cast<double>(number));
  if (!std::isfinite(number) || number == 0) return to_half(static_cast<double>(number));
  // Just short of 2^16 stands for all that is larger: it rounds to infinity exactly when they do.
  const long double limited = std::clamp(number, -65535.0L, 65535.0L);
  const int exponent = std::max(std::ilogb(limited), 1 - bias()) - mantissa_bits;
  return to_half(static_cast<double>(std::ldexp(std::nearbyint(std::ldexp(limited, -exponent)), exponent)));
}

long double IeeeFormat::error_of(uint64_t approximation, long double exact) const {
  if (are_alike(approximation, bits(exact))) return 0;
  if (!std::isfinite(exact) || is_nan(approximation)) return INFINITY;
  return std::ldexp(std::fabs(value(approximation) - exact),
                    mantissa_bits - std::max(std::ilogb(exact), 1 - bias()));
}

std::vector<uint64_t> IeeeFormat::edges() const {
  std::vector<uint64_t> edges;
  for (const int field :
       {0, 1, mantissa_bits, bias() - 1, bias(), 2 * bias() - 1, 2 * bias(), 2 * bias() + 1}) {
    for (const uint64_t mantissa : {uint64_t{0}, uint64_t{1}, smallest_normal() / 2, smallest_normal() - 1}) {
      edges.push_back(field * smallest_normal() + mantissa);
      edges.push_back(edges.back() | sign());
    }
  }
  return edges;
}

uint64_t IeeeFormat::draw(std::mt19937_64& random) const {
  const uint64_t any = random() & (2 * sign() - 1);
  const uint64_t choice = random();
  const uint64_t run = (smallest_normal() - 1) >> (choice / 4 % mantissa_bits);
  return choice % 4 == 0 ? any & ~run : choice % 4 == 1 ? any | run : any;
}

std::vector<ItemInput> IeeeFormat::operands(size_t count) const {
  std::mt19937_64 random(mantissa_bits);
  const std::vector<uint64_t> special = edges();
  std::vector<ItemInput> inputs;
  inputs.reserve(count);
  for (const uint64_t a : special) {
    for (const uint64_t b : special) inputs.push_back({a, b, special[random() % special.size()]});
  }
  while (inputs.size() < count) {
    ItemInput input{draw(random), draw(random), draw(random)};
    if (inputs.size() % 4 == 0)
      input.b = (input.b & ~infinity()) | ((input.a ^ (input.c & 3 * smallest_normal())) & infinity());
    if (inputs.size() % 8 == 1) input.c = bits(-value(input.a) * value(input.b));
    inputs.push_back(input);
  }
  return inputs;
}

ItemKernel assembly_kernel(const std::string& target, const std::string& body, unsigned results_each) {
  constexpr std::string_view kFrame = R"(
    .set results, 0
    .macro store_result
      buffer_store_dwordx2 v[8:9], v1, s[12:15], 0 offen offset:8*results
      .set results, results + 1
    .endm
    s_load_dwordx4 s[8:11], s[0:1], 0
    s_waitcnt lgkmcnt(0)
    s_mov_b64 s[12:13], s[10:11]
    s_mov_b32 s14, -1
    s_mov_b32 s15, 0x27fac
    s_mov_b64 s[10:11], s[14:15]
    v_mad_u32_u24 v1, s2, 64, v0
    v_lshlrev_b32 v0, 5, v1
    v_mul_u32_u24 v1, {}, v1
    buffer_load_dwordx4 v[2:5], v0, s[8:11], 0 offen
    buffer_load_dwordx2 v[6:7], v0, s[8:11], 0 offen offset:16
    v_mov_b32 v9, 0
    s_waitcnt vmcnt(0)
    {}
  )";
  return {build_for(target, fmt::format(fmt::runtime(kFrame), 8 * results_each, body), "floats.s"), "",
          results_each};
}

}  // namespace gcn::test
