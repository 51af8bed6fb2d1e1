#include "emu/jit/transfer.hpp"

#include <algorithm>
#include <bit>

#include "emu/jit/transfer_attempts.hpp"
#include "emu/semantics/memory/descriptors.hpp"

namespace gcn::emu::jit {
namespace {

using isa::Action;
using isa::Encoding;
using Attempt = Transfer::Attempt;

template <class Space>
Attempt narrow_attempt(const isa::Memory& memory) {
  if (memory.action == Action::store) {
    return memory.bytes == 1 ? attempt_store<Space, uint8_t, 1> : attempt_store<Space, uint16_t, 1>;
  }
  if (memory.bytes == 1) {
    return memory.is_signed ? attempt_load<Space, int8_t, 1, true> : attempt_load<Space, uint8_t, 1, true>;
  }
  return memory.is_signed ? attempt_load<Space, int16_t, 1, true> : attempt_load<Space, uint16_t, 1, true>;
}

AttemptPair on_any_host(Attempt attempt) { return {attempt, attempt}; }

template <class Space, unsigned kDwords, bool kAdjacent = true>
constexpr AttemptPair kLoad = {attempt_load<Space, uint32_t, kDwords, kAdjacent>,
                               attempt_wide_load<Space, kDwords, kAdjacent>};
template <class Space, unsigned kDwords>
constexpr AttemptPair kStore = {attempt_store<Space, uint32_t, kDwords>, attempt_wide_store<Space, kDwords>};
template <bool kStores, Attempt kScattered>
constexpr AttemptPair kScratch = {attempt_scratch<kStores, kScattered>,
                                  attempt_wide_scratch<kStores, kScattered>};

/// For an access whose bytes are adjacent in memory.
template <class Space>
AttemptPair plain_attempt(const isa::Memory& memory) {
  const bool stores = memory.action == Action::store;
  switch (memory.bytes) {
    case 4: return stores ? kStore<Space, 1> : kLoad<Space, 1>;
    case 8: return stores ? kStore<Space, 2> : kLoad<Space, 2>;
    case 12: return stores ? on_any_host(attempt_store<Space, uint32_t, 3>) : kLoad<Space, 3>;
    case 16: return stores ? kStore<Space, 4> : kLoad<Space, 4>;
    default: return on_any_host(narrow_attempt<Space>(memory));
  }
}

template <isa::Atomic... kAtomics>
Attempt lds_atomic_attempt(isa::Atomic atomic) {
  Attempt attempt = nullptr;
  ((attempt = atomic == kAtomics ? attempt_lds_atomic<kAtomics> : attempt), ...);
  return attempt;
}

AttemptPair plan_two_addresses(Transfer& transfer, const isa::Instruction& instruction,
                               const isa::Memory& memory) {
  if (instruction.offset0 == instruction.offset1) return {};
  const uint32_t unit = memory.bytes * (memory.stride64 ? 64 : 1);
  const uint32_t lower = std::min(instruction.offset0, instruction.offset1);
  const uint32_t first = (instruction.offset0 - lower) * unit;
  const uint32_t second = (instruction.offset1 - lower) * unit;
  const bool wide = memory.bytes == 8;
  transfer.offset = static_cast<int32_t>(lower * unit);
  transfer.extent += first + second;
  transfer.displacements = {first, second};
  if (memory.action == Action::store) {
    transfer.repeats = 2;
    transfer.data_step = static_cast<int16_t>(instruction.data[1].index - instruction.data[0].index);
    return wide ? kStore<InLds, 2> : kStore<InLds, 1>;
  }
  if (!wide) return second == 4 ? kLoad<InLds, 2> : kLoad<InLds, 2, false>;
  transfer.displacements = {first, first + 4, second, second + 4};
  return second == 8 ? kLoad<InLds, 4> : kLoad<InLds, 4, false>;
}

AttemptPair plan_lds(Transfer& transfer, const isa::Instruction& instruction, const isa::Memory& memory,
                     const isa::Target& target) {
  using enum isa::Atomic;
  if (instruction.gds || memory.src2 || memory.addtid) return {};
  transfer.space = Transfer::Space::lds;
  transfer.limited_by_m0 = target.lds_limited_by_m0;
  transfer.address_wraps = target.lds_address_wraps;
  if (target.lds_aligns_addresses || memory.action == Action::atomic) {
    transfer.alignment = std::bit_ceil(memory.bytes) - 1U;
  }
  if ((transfer.offset & transfer.alignment) != 0) return {};
  if (memory.action == Action::atomic) {
    if (memory.bytes != 4 || memory.two_address) return {};
    return on_any_host(
        lds_atomic_attempt<add, sub, inc, smin, smax, umin, umax, bit_and, bit_or, bit_xor>(memory.atomic));
  }
  // A plain load comes to its attempt only if it was too scattered to be fused.
  if (!memory.two_address && memory.bytes == 4 && memory.action == Action::load)
    return {attempt_lds_gather, attempt_wide_load<InLds, 1, true>};
  return memory.two_address ? plan_two_addresses(transfer, instruction, memory)
                            : plain_attempt<InLds>(memory);
}

AttemptPair plan_scratch(Transfer& transfer, const isa::Memory& memory, const isa::Target& target) {
  const std::array<uint32_t, 4> words = BufferDescriptor::for_scratch(0, 0).encode(target);
  transfer.space = Transfer::Space::scratch;
  transfer.scratch_descriptor = {words[1] >> 16, words[3]};
  transfer.alignment = std::min<uint32_t>(memory.bytes, 4) - 1;
  if (memory.bytes < 4) return on_any_host(narrow_attempt<InScratch>(memory));
  // The dwords of a lane are a row apart.
  constexpr std::array<AttemptPair, 4> kLoads = {
      kScratch<false, attempt_load<InScratch, uint32_t, 1, true>>,
      kScratch<false, attempt_load<InScratch, uint32_t, 2, false>>,
      kScratch<false, attempt_load<InScratch, uint32_t, 3, false>>,
      kScratch<false, attempt_load<InScratch, uint32_t, 4, false>>};
  for (uint32_t& displacement : transfer.displacements) displacement *= kWaveSize;
  transfer.repeats = memory.bytes / 4;
  transfer.extent = transfer.displacements[transfer.repeats - 1] + 4;
  return memory.action == Action::store ? kScratch<true, attempt_store<InScratch, uint32_t, 1>>
                                        : kLoads[transfer.repeats - 1];
}

AttemptPair plan_buffer(Transfer& transfer, const isa::Instruction& instruction, const isa::Memory& memory,
                        const isa::Target& target) {
  if (instruction.idxen || (instruction.addr64 && instruction.offen)) return {};
  transfer.has_descriptor = true;
  if (!instruction.addr64) return plan_scratch(transfer, memory, target);
  if (target.buffer_aligns_addresses) transfer.alignment = std::min<uint32_t>(memory.bytes, 4) - 1;
  return plain_attempt<InGlobalMemory<true, true>>(memory);
}

AttemptPair plan_by_encoding(Transfer& transfer, const isa::Instruction& instruction,
                             const isa::Memory& memory, const isa::Target& target) {
  switch (instruction.encoding) {
    case Encoding::ds: return plan_lds(transfer, instruction, memory, target);
    case Encoding::mubuf: return plan_buffer(transfer, instruction, memory, target);
    case Encoding::flat:
    case Encoding::global:
      return instruction.base ? plain_attempt<InGlobalMemory<false, false>>(memory)
                              : plain_attempt<InGlobalMemory<true, false>>(memory);
    default: return {};
  }
}

}  // namespace

std::optional<Transfer> plan_transfer(const isa::Instruction& instruction, const StepSettings& settings) {
  const isa::Memory& memory = isa::operation(instruction.op).memory;
  const bool is_plain = memory.action == Action::load || memory.action == Action::store ||
                        (memory.action == Action::atomic && instruction.encoding == Encoding::ds);
  if (!is_plain || memory.bytes == 0 || memory.half != isa::Half::none) return std::nullopt;
  if (instruction.glc || instruction.tfe || (!instruction.dst && !instruction.data[0])) return std::nullopt;

  Transfer transfer{.address = instruction.address.index,
                    .destination = instruction.dst.index,
                    .data = instruction.data[0].index,
                    .base = instruction.base.index,
                    .scalar_offset = ScalarSource::of(instruction.soffset, settings),
                    .offset = static_cast<int32_t>(instruction.offset),
                    .extent = memory.bytes,
                    .has_address = instruction.address.is_vgpr(),
                    .has_base = static_cast<bool>(instruction.base),
                    .returns = memory.returns};
  if (transfer.offset != instruction.offset || transfer.scalar_offset.kind > ScalarSource::Kind::dword)
    return std::nullopt;
  if (instruction.encoding == Encoding::smem) {
    const bool is_simple = memory.action == Action::load && !memory.descriptor && !memory.scratch;
    return is_simple ? std::optional(transfer) : std::nullopt;
  }
  transfer.attempt =
      plan_by_encoding(transfer, instruction, memory, settings.target)[settings.simd >= HostSimd::avx512];
  return transfer.attempt != nullptr ? std::optional(transfer) : std::nullopt;
}

}  // namespace gcn::emu::jit
