#include "emu/jit/transfer.hpp"

#include <algorithm>
#include <bit>

#include "emu/jit/transfer_attempts.hpp"
#include "emu/semantics/memory/descriptors.hpp"

namespace gcn::emu::jit {
namespace {

using isa::Action;
using isa::Encoding;
using isa::Generation;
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

/// For an access whose bytes are adjacent in memory.
template <class Space>
Attempt plain_attempt(const isa::Memory& memory) {
  const bool stores = memory.action == Action::store;
  switch (memory.bytes) {
    case 4: return stores ? attempt_store<Space, uint32_t, 1> : attempt_load<Space, uint32_t, 1, true>;
    case 8: return stores ? attempt_store<Space, uint32_t, 2> : attempt_load<Space, uint32_t, 2, true>;
    case 12: return stores ? attempt_store<Space, uint32_t, 3> : attempt_load<Space, uint32_t, 3, true>;
    case 16: return stores ? attempt_store<Space, uint32_t, 4> : attempt_load<Space, uint32_t, 4, true>;
    default: return narrow_attempt<Space>(memory);
  }
}

template <isa::Atomic... kAtomics>
Attempt lds_atomic_attempt(isa::Atomic atomic) {
  Attempt attempt = nullptr;
  ((attempt = atomic == kAtomics ? attempt_lds_atomic<kAtomics> : attempt), ...);
  return attempt;
}

void plan_two_addresses(Transfer& transfer, const isa::Instruction& instruction, const isa::Memory& memory) {
  if (instruction.offset0 == instruction.offset1) return;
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
    transfer.attempt =
        wide ? attempt_store<InLds, uint32_t, 2, true> : attempt_store<InLds, uint32_t, 1, true>;
  } else if (wide) {
    transfer.displacements = {first, first + 4, second, second + 4};
    transfer.attempt =
        second == 8 ? attempt_load<InLds, uint32_t, 4, true> : attempt_load<InLds, uint32_t, 4, false>;
  } else {
    transfer.attempt = attempt_load<InLds, uint32_t, 2, false>;
  }
}

void plan_lds(Transfer& transfer, const isa::Instruction& instruction, const isa::Memory& memory,
              Generation generation) {
  using enum isa::Atomic;
  if (instruction.gds || memory.src2 || memory.addtid) return;
  transfer.limited_by_m0 = generation < Generation::gfx9;
  transfer.address_wraps = generation > Generation::gfx6;
  if (generation < Generation::gfx9 || memory.action == Action::atomic) {
    transfer.alignment = std::bit_ceil(memory.bytes) - 1U;
  }
  if ((transfer.offset & transfer.alignment) != 0) return;
  if (memory.action == Action::atomic) {
    if (memory.bytes != 4 || memory.two_address) return;
    transfer.attempt =
        lds_atomic_attempt<add, sub, inc, smin, smax, umin, umax, bit_and, bit_or, bit_xor>(memory.atomic);
  } else if (memory.two_address) {
    plan_two_addresses(transfer, instruction, memory);
  } else {
    transfer.attempt = plain_attempt<InLds>(memory);
  }
}

void plan_scratch(Transfer& transfer, const isa::Memory& memory, Generation generation) {
  const std::array<uint32_t, 4> words = BufferDescriptor::for_scratch(0, 0).encode(generation);
  transfer.scratch_descriptor = {words[1] >> 16, words[3]};
  transfer.alignment = std::min<uint32_t>(memory.bytes, 4) - 1;
  if (memory.bytes < 4) {
    transfer.attempt = narrow_attempt<InScratch>(memory);
    return;
  }
  // The dwords of a lane are a row apart.
  constexpr std::array<Attempt, 4> kLoads = {
      attempt_load<InScratch, uint32_t, 1, false>, attempt_load<InScratch, uint32_t, 2, false>,
      attempt_load<InScratch, uint32_t, 3, false>, attempt_load<InScratch, uint32_t, 4, false>};
  for (uint32_t& displacement : transfer.displacements) displacement *= kWaveSize;
  transfer.repeats = memory.bytes / 4;
  transfer.extent = transfer.displacements[transfer.repeats - 1] + 4;
  transfer.attempt =
      memory.action == Action::store ? attempt_store<InScratch, uint32_t, 1> : kLoads[transfer.repeats - 1];
}

void plan_buffer(Transfer& transfer, const isa::Instruction& instruction, const isa::Memory& memory,
                 Generation generation) {
  if (instruction.idxen || (instruction.addr64 && instruction.offen)) return;
  if (!instruction.addr64) return plan_scratch(transfer, memory, generation);
  if (generation == Generation::gfx6) transfer.alignment = std::min<uint32_t>(memory.bytes, 4) - 1;
  transfer.attempt = plain_attempt<InGlobalMemory<true, true>>(memory);
}

Attempt scalar_load_attempt(const isa::Memory& memory) {
  constexpr std::array<Attempt, 5> kLoads = {attempt_scalar_load<1>, attempt_scalar_load<2>,
                                             attempt_scalar_load<4>, attempt_scalar_load<8>,
                                             attempt_scalar_load<16>};
  if (memory.action != Action::load || memory.descriptor || memory.scratch) return nullptr;
  return kLoads[std::countr_zero(memory.bytes / 4U)];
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
                    .data = {instruction.data[0].index, instruction.data[1].index},
                    .base = instruction.base.index,
                    .scalar_offset = ScalarSource::of(instruction.soffset, settings),
                    .offset = static_cast<int32_t>(instruction.offset),
                    .extent = memory.bytes,
                    .has_address = instruction.address.is_vgpr(),
                    .returns = memory.returns};
  if (transfer.offset != instruction.offset) return std::nullopt;
  const Generation generation = settings.target.generation;
  switch (instruction.encoding) {
    case Encoding::smem: transfer.attempt = scalar_load_attempt(memory); break;
    case Encoding::ds: plan_lds(transfer, instruction, memory, generation); break;
    case Encoding::mubuf: plan_buffer(transfer, instruction, memory, generation); break;
    case Encoding::flat:
    case Encoding::global:
      transfer.attempt = instruction.base ? plain_attempt<InGlobalMemory<false, false>>(memory)
                                          : plain_attempt<InGlobalMemory<true, false>>(memory);
      break;
    default: break;
  }
  return transfer.attempt != nullptr ? std::optional(transfer) : std::nullopt;
}

}  // namespace gcn::emu::jit
