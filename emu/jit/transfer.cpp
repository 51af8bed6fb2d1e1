#include "emu/jit/transfer.hpp"

#include <algorithm>

#include "emu/jit/transfer_attempts.hpp"

namespace gcn::emu::jit {
namespace {

using isa::Action;
using isa::Encoding;
using Attempt = Transfer::Attempt;

template <class Where>
Attempt narrow_attempt(const isa::Memory& memory) {
  if (memory.action == Action::store) {
    return memory.bytes == 1 ? attempt_store<Where, uint8_t, 1> : attempt_store<Where, uint16_t, 1>;
  }
  if (memory.bytes == 1) {
    return memory.is_signed ? attempt_load<Where, int8_t, 1, true> : attempt_load<Where, uint8_t, 1, true>;
  }
  return memory.is_signed ? attempt_load<Where, int16_t, 1, true> : attempt_load<Where, uint16_t, 1, true>;
}

AttemptPair on_any_host(Attempt attempt) { return {attempt, attempt}; }

template <class Where, unsigned kDwords, bool kAdjacent = true>
constexpr AttemptPair kLoad = {attempt_load<Where, uint32_t, kDwords, kAdjacent>,
                               attempt_wide_load<Where, kDwords, kAdjacent>};
template <class Where, unsigned kDwords>
constexpr AttemptPair kStore = {attempt_store<Where, uint32_t, kDwords>, attempt_wide_store<Where, kDwords>};
template <bool kStores, Attempt kScattered>
constexpr AttemptPair kScratch = {attempt_scratch<kStores, kScattered>,
                                  attempt_wide_scratch<kStores, kScattered>};

/// For an access whose bytes are adjacent in memory.
template <class Where>
AttemptPair plain_attempt(const isa::Memory& memory) {
  const bool stores = memory.action == Action::store;
  switch (memory.bytes) {
    case 4: return stores ? kStore<Where, 1> : kLoad<Where, 1>;
    case 8: return stores ? kStore<Where, 2> : kLoad<Where, 2>;
    case 12: return stores ? on_any_host(attempt_store<Where, uint32_t, 3>) : kLoad<Where, 3>;
    case 16: return stores ? kStore<Where, 4> : kLoad<Where, 4>;
    default: return on_any_host(narrow_attempt<Where>(memory));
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
  const auto first = static_cast<uint32_t>(transfer.addressing.offsets[0] - transfer.offset);
  const auto second = static_cast<uint32_t>(transfer.addressing.offsets[1] - transfer.offset);
  const bool wide = memory.bytes == 8;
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

AttemptPair plan_lds(Transfer& transfer, const isa::Instruction& instruction, const isa::Memory& memory) {
  using enum isa::Atomic;
  transfer.space = Space::lds;
  if ((transfer.offset & transfer.alignment) != 0) return {};
  if (memory.action == Action::atomic) {
    if (memory.bytes != 4) return {};
    return on_any_host(
        lds_atomic_attempt<add, sub, inc, smin, smax, umin, umax, bit_and, bit_or, bit_xor>(memory.atomic));
  }
  // A plain load comes to its attempt only if it was too scattered to be fused.
  if (!memory.two_address && memory.bytes == 4 && memory.action == Action::load)
    return {attempt_lds_gather, attempt_wide_load<InLds, 1, true>};
  return memory.two_address ? plan_two_addresses(transfer, instruction, memory)
                            : plain_attempt<InLds>(memory);
}

AttemptPair plan_scratch(Transfer& transfer, const isa::Memory& memory) {
  transfer.space = Space::scratch;
  // A lane's bytes are adjacent only within a dword.
  transfer.alignment = std::min<uint32_t>(memory.bytes, 4) - 1;
  if (memory.bytes < 4) return on_any_host(narrow_attempt<InScratch>(memory));
  constexpr std::array<AttemptPair, 4> kLoads = {
      kScratch<false, attempt_load<InScratch, uint32_t, 1, true>>,
      kScratch<false, attempt_load<InScratch, uint32_t, 2, false>>,
      kScratch<false, attempt_load<InScratch, uint32_t, 3, false>>,
      kScratch<false, attempt_load<InScratch, uint32_t, 4, false>>};
  for (uint32_t& displacement : transfer.displacements)
    displacement = Scratch::position_of<uint32_t>(displacement, 0);
  transfer.repeats = memory.bytes / 4;
  transfer.extent = transfer.displacements[transfer.repeats - 1] + 4;
  return memory.action == Action::store ? kScratch<true, attempt_store<InScratch, uint32_t, 1>>
                                        : kLoads[transfer.repeats - 1];
}

AttemptPair plan_by_form(Transfer& transfer, const isa::Instruction& instruction, const isa::Memory& memory) {
  switch (transfer.addressing.form) {
    case AddressForm::data_share: return plan_lds(transfer, instruction, memory);
    case AddressForm::pointer:
      return transfer.addressing.vgpr_count == 2 ? plain_attempt<InGlobalMemory<true>>(memory)
                                                 : plain_attempt<InGlobalMemory<false>>(memory);
    // Private memory is what compilers reach through descriptors. Another buffer makes the attempt fail.
    default: return plan_scratch(transfer, memory);
  }
}

}  // namespace

std::optional<Transfer> plan_transfer(const isa::Instruction& instruction, const StepSettings& settings) {
  const isa::Memory& memory = isa::operation(instruction.op).memory;
  const LaneAddressing addressing = addressing_of(instruction, settings);
  const int64_t offset = std::min(addressing.offsets[0], addressing.offsets[addressing.parts - 1]);
  if (!addressing.is_plain || offset > INT32_MAX || addressing.scalar_offset.kind > ScalarSource::Kind::dword)
    return std::nullopt;

  Transfer transfer{.returns = memory.returns,
                    .destination = instruction.dst.index,
                    .data = instruction.data[0].index,
                    .offset = static_cast<int32_t>(offset),
                    .extent = memory.bytes,
                    .alignment = addressing.alignment - 1U,
                    .addressing = addressing};
  if (instruction.encoding == Encoding::smem) return transfer;
  transfer.attempt = plan_by_form(transfer, instruction, memory)[settings.simd >= HostSimd::avx512];
  return transfer.attempt != nullptr ? std::optional(transfer) : std::nullopt;
}

}  // namespace gcn::emu::jit
