#include "emu/jit/helpers/access_plan.hpp"

#include <algorithm>

#include "emu/jit/helpers/access_helpers.hpp"

namespace gcn::emu::jit {
namespace {

using isa::Action;
using isa::Encoding;
using Helper = AccessPlan::Helper;

template <class Where>
Helper narrow_helper(const isa::Memory& memory) {
  if (memory.action == Action::store) {
    return memory.bytes == 1 ? try_store<Where, uint8_t, 1> : try_store<Where, uint16_t, 1>;
  }
  if (memory.bytes == 1) {
    return memory.is_signed ? try_load<Where, int8_t, 1, true> : try_load<Where, uint8_t, 1, true>;
  }
  return memory.is_signed ? try_load<Where, int16_t, 1, true> : try_load<Where, uint16_t, 1, true>;
}

HelperPair on_any_host(Helper helper) { return {helper, helper}; }

template <class Where, unsigned kDwords, bool kAdjacent = true>
constexpr HelperPair kLoad = {try_load<Where, uint32_t, kDwords, kAdjacent>,
                              try_wide_load<Where, kDwords, kAdjacent>};
template <class Where, unsigned kDwords>
constexpr HelperPair kStore = {try_store<Where, uint32_t, kDwords>, try_wide_store<Where, kDwords>};
template <bool kStores, Helper kScattered>
constexpr HelperPair kScratch = {try_scratch<kStores, kScattered>, try_wide_scratch<kStores, kScattered>};

/// For an access whose bytes are adjacent in memory.
template <class Where>
HelperPair plain_helper(const isa::Memory& memory) {
  const bool stores = memory.action == Action::store;
  switch (memory.bytes) {
    case 4: return stores ? kStore<Where, 1> : kLoad<Where, 1>;
    case 8: return stores ? kStore<Where, 2> : kLoad<Where, 2>;
    case 12: return stores ? on_any_host(try_store<Where, uint32_t, 3>) : kLoad<Where, 3>;
    case 16: return stores ? kStore<Where, 4> : kLoad<Where, 4>;
    default: return on_any_host(narrow_helper<Where>(memory));
  }
}

template <isa::Atomic... kAtomics>
Helper lds_atomic_helper(isa::Atomic atomic) {
  Helper helper = nullptr;
  ((helper = atomic == kAtomics ? try_lds_atomic<kAtomics> : helper), ...);
  return helper;
}

HelperPair plan_two_addresses(AccessPlan& plan, const isa::Instruction& instruction,
                              const isa::Memory& memory) {
  const auto first = static_cast<uint32_t>(plan.addressing.offsets[0] - plan.offset);
  const auto second = static_cast<uint32_t>(plan.addressing.offsets[1] - plan.offset);
  const bool wide = memory.bytes == 8;
  plan.extent += first + second;
  plan.displacements = {first, second};
  if (memory.action == Action::store) {
    plan.repeats = 2;
    plan.data_stride = static_cast<int16_t>(instruction.data[1].index - instruction.data[0].index);
    return wide ? kStore<InLds, 2> : kStore<InLds, 1>;
  }
  if (!wide) return second == 4 ? kLoad<InLds, 2> : kLoad<InLds, 2, false>;
  plan.displacements = {first, first + 4, second, second + 4};
  return second == 8 ? kLoad<InLds, 4> : kLoad<InLds, 4, false>;
}

HelperPair plan_lds(AccessPlan& plan, const isa::Instruction& instruction, const isa::Memory& memory) {
  using enum isa::Atomic;
  plan.space = Space::lds;
  if ((plan.offset & plan.alignment) != 0) return {};
  if (memory.action == Action::atomic) {
    if (memory.bytes != 4) return {};
    return on_any_host(
        lds_atomic_helper<add, sub, inc, smin, smax, umin, umax, bit_and, bit_or, bit_xor>(memory.atomic));
  }
  // A plain load comes to its helper only if it was too scattered to be fused.
  if (!memory.two_address && memory.bytes == 4 && memory.action == Action::load)
    return {try_lds_gather, try_wide_load<InLds, 1, true>};
  return memory.two_address ? plan_two_addresses(plan, instruction, memory) : plain_helper<InLds>(memory);
}

HelperPair plan_scratch(AccessPlan& plan, const isa::Memory& memory) {
  plan.space = Space::scratch;
  // A lane's bytes are adjacent only within a dword.
  plan.alignment = std::min<uint32_t>(memory.bytes, 4) - 1;
  if (memory.bytes < 4) return on_any_host(narrow_helper<InScratch>(memory));
  constexpr std::array<HelperPair, 4> kLoads = {kScratch<false, try_load<InScratch, uint32_t, 1, true>>,
                                                kScratch<false, try_load<InScratch, uint32_t, 2, false>>,
                                                kScratch<false, try_load<InScratch, uint32_t, 3, false>>,
                                                kScratch<false, try_load<InScratch, uint32_t, 4, false>>};
  for (uint32_t& displacement : plan.displacements)
    displacement = Scratch::position_of<uint32_t>(displacement, 0);
  plan.repeats = memory.bytes / 4;
  plan.extent = plan.displacements[plan.repeats - 1] + 4;
  return memory.action == Action::store ? kScratch<true, try_store<InScratch, uint32_t, 1>>
                                        : kLoads[plan.repeats - 1];
}

HelperPair plan_by_form(AccessPlan& plan, const isa::Instruction& instruction, const isa::Memory& memory) {
  switch (plan.addressing.form) {
    case AddressForm::data_share: return plan_lds(plan, instruction, memory);
    case AddressForm::pointer:
      return plan.addressing.vgpr_count == 2 ? plain_helper<InGlobalMemory<true>>(memory)
                                             : plain_helper<InGlobalMemory<false>>(memory);
    // Private memory is what compilers reach through descriptors. Another buffer makes the helper fail.
    default: return plan_scratch(plan, memory);
  }
}

}  // namespace

std::optional<AccessPlan> plan_access(const isa::Instruction& instruction, const StepSettings& settings) {
  const isa::Memory& memory = isa::operation(instruction.op).memory;
  const LaneAddressing addressing = addressing_of(instruction, settings);
  const int64_t offset = std::min(addressing.offsets[0], addressing.offsets[addressing.parts - 1]);
  if (!addressing.is_plain || offset > INT32_MAX || addressing.scalar_offset.kind > ScalarSource::Kind::dword)
    return std::nullopt;

  AccessPlan plan{.returns = memory.returns,
                  .destination = instruction.dst.index,
                  .data = instruction.data[0].index,
                  .offset = static_cast<int32_t>(offset),
                  .extent = memory.bytes,
                  .alignment = addressing.alignment - 1U,
                  .addressing = addressing};
  if (instruction.encoding == Encoding::smem) return plan;
  plan.helper = plan_by_form(plan, instruction, memory)[settings.simd >= HostSimd::avx512];
  return plan.helper != nullptr ? std::optional(plan) : std::nullopt;
}

}  // namespace gcn::emu::jit
