#include "emu/analysis/register_effects.hpp"

#include <optional>

#include "emu/semantics/scalar/operand.hpp"
#include "isa/codec/immediates.hpp"
#include "isa/codec/operation.hpp"
#include "isa/codec/register_use.hpp"

namespace gcn::emu {
namespace {

bool has_hidden_effects(const isa::Instruction& instruction, const isa::Operation& operation) {
  using enum isa::Op;
  switch (operation.op) {
    case s_nop:
    case s_waitcnt:
    case s_setprio:
    case s_barrier:
    case s_endpgm: return false;
    case s_setreg_b32:
    case s_setreg_imm32_b32: return !sets_float_mode(instruction);
    case s_getreg_b32:
    case s_setvskip:
    case s_set_gpr_idx_on:
    case s_setpc_b64:
    case s_swappc_b64:
    case s_call_b64:
    case s_cbranch_g_fork:
    case s_cbranch_i_fork:
    case s_cbranch_join:
    case s_rfe_b64:
    case s_rfe_restore_b64:
    case s_movrels_b32:
    case s_movrels_b64:
    case s_movreld_b32:
    case s_movreld_b64:
    case v_movrels_b32:
    case v_movreld_b32:
    case v_movrelsd_b32: return true;
    default: return operation.family == isa::Encoding::sopp && operation.immediate != isa::Immediate::branch;
  }
}

bool overwrites_whole_vgprs(const isa::Instruction& instruction, const isa::Operation& operation) {
  if (instruction.op == isa::Op::ds_swizzle_b32 || instruction.op == isa::Op::ds_bpermute_b32) return true;
  if (operation.unit != isa::Unit::vector_alu) {
    return operation.memory.action == isa::Action::load && operation.memory.bytes != 0 &&
           operation.memory.half == isa::Half::none && !instruction.tfe;
  }
  return instruction.encoding != isa::Encoding::sdwa && instruction.encoding != isa::Encoding::dpp &&
         instruction.dst.type >= isa::Type::b32 && !operation.traits.mix &&
         instruction.op != isa::Op::v_writelane_b32;
}

/// DPP and the permutes are not among these: what they take from an inactive lane is not its value.
bool may_read_inactive_lanes(const isa::Instruction& instruction, const isa::Operation& operation) {
  return operation.matrix || operation.traits.swaps || operation.traits.scalar_dst ||
         instruction.op == isa::Op::v_writelane_b32 ||
         (operation.memory.action == isa::Action::special && operation.traits.gds_only);
}

/// False if the wave does not have all of the range.
bool add_range(const isa::RegisterRange& range, ScalarSet& scalars, VgprSet& vgprs,
               const StepSettings& settings) {
  if (range.file == isa::RegisterFile::scc) {
    scalars.set(kScc);
    return true;
  }
  const bool is_vector = range.file == isa::RegisterFile::vector;
  if (is_vector ? !settings.has_vector_registers(range.first, range.count)
                : !has_scalar_registers(range.first, range.count, settings)) {
    return false;
  }
  for (unsigned index = range.first; index < range.first + range.count; ++index) {
    if (is_vector) vgprs.set(index);
    if (!is_vector && index < isa::kScalarFileSize) scalars.set(index);
  }
  return true;
}

/// The encoding of an image instruction does not say how many address registers it has. Where they run out of
/// range, v0 and those behind it are read instead.
void add_image_addresses(const isa::Instruction& instruction, VgprSet& reads, const StepSettings& settings) {
  constexpr unsigned kMostAddresses = 16;
  const VgprSet most((1U << kMostAddresses) - 1);
  reads |= most << instruction.address.index;
  if (!settings.has_vector_registers(instruction.address.index, kMostAddresses)) reads |= most;
}

/// The pair that holds all lanes of a source. kNoPair for the constant 0, and nothing for any other.
std::optional<uint8_t> pair_of(const isa::Operand& source) {
  if (source.is_scalar() && source.dwords == 2) return static_cast<uint8_t>(source.index);
  return source.is_constant() && isa::constant_value(source) == 0 ? std::optional(MaskCover::kNoPair)
                                                                  : std::nullopt;
}

MaskCover cover(unsigned pair, std::optional<uint8_t> first,
                std::optional<uint8_t> second = MaskCover::kNoPair) {
  return first && second ? MaskCover{static_cast<uint8_t>(pair), {*first, *second}} : MaskCover();
}

std::array<MaskCover, 2> covers_of(const isa::Instruction& instruction, const isa::Operation& operation) {
  using enum isa::Op;
  constexpr uint8_t kExec = isa::kExec;
  if (instruction.sdst.is_scalar()) return {cover(instruction.sdst.index, kExec), cover(kExec, kExec)};
  if (operation.unit != isa::Unit::scalar_alu) return {};
  const unsigned result = instruction.dst.index;
  const std::optional<uint8_t> a = pair_of(instruction.src[0]), b = pair_of(instruction.src[1]);
  // The new EXEC comes first, since it wins where the destination is EXEC too.
  switch (instruction.op) {
    case s_mov_b64:
    case s_andn2_b64: return {cover(result, a)};
    case s_and_b64: return {cover(result, !a || b == kExec ? b : a)};
    case s_or_b64:
    case s_xor_b64:
    case s_cselect_b64: return {cover(result, a, b)};
    case s_and_saveexec_b64:
    case s_andn1_saveexec_b64: return {cover(kExec, kExec), cover(result, kExec)};
    case s_andn2_saveexec_b64: return {cover(kExec, a), result != kExec ? cover(result, kExec) : MaskCover()};
    case s_or_saveexec_b64:
    case s_xor_saveexec_b64:
      return {cover(kExec, a, kExec), result != kExec ? cover(result, kExec) : MaskCover()};
    default: return {};
  }
}

}  // namespace

bool sets_float_mode(const isa::Instruction& instruction) {
  constexpr unsigned kFloatBits = 8;
  const auto field = isa::HardwareField::unpack(instruction.immediate);
  return (instruction.op == isa::Op::s_setreg_b32 || instruction.op == isa::Op::s_setreg_imm32_b32) &&
         field.id == isa::HardwareRegister::mode && field.offset + field.width <= kFloatBits;
}

RegisterEffects effects_of(const isa::Instruction& instruction, const StepSettings& settings) {
  const isa::Operation& operation = isa::operation(instruction.op);
  const isa::RegisterUse use = isa::register_use(settings.target, instruction);
  RegisterEffects effects{.are_known = !has_hidden_effects(instruction, operation),
                          .reads_inactive_lanes = may_read_inactive_lanes(instruction, operation),
                          .covers = covers_of(instruction, operation)};
  for (const isa::RegisterRange& range : use.reads)
    effects.are_known &= add_range(range, effects.scalar_reads, effects.vector_reads, settings);
  for (const isa::RegisterRange& range : use.writes)
    effects.are_known &= add_range(range, effects.scalar_writes, effects.vector_writes, settings);
  if (!overwrites_whole_vgprs(instruction, operation)) effects.vector_reads |= effects.vector_writes;
  // What writes M0 without naming it sets only some of its bits.
  if (operation.writes.m0) effects.scalar_reads.set(isa::kM0);
  if (operation.family == isa::Encoding::mimg)
    add_image_addresses(instruction, effects.vector_reads, settings);
  return effects;
}

}  // namespace gcn::emu
