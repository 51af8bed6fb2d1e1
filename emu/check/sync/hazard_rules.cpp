#include "emu/check/sync/hazard_rules.hpp"

#include "emu/check/sync/cdna_hazards.hpp"
#include "emu/check/sync/hazard_parties.hpp"
#include "isa/codec/immediates.hpp"

namespace gcn::check {
namespace {

using isa::Op;
using isa::Unit;
using Settings = const emu::StepSettings&;

// Stand-ins for state that is no register of a wave.
constexpr Register kVskipBySetreg = kRegisterCount;
constexpr Register kVskipBySetvskip = kRegisterCount + 1;
constexpr Register hardware_register(isa::HardwareRegister id) {
  return kRegisterCount + 2 + static_cast<unsigned>(id) % 32;
}

isa::HardwareField field_of(const SiteFacts& facts) {
  return isa::HardwareField::unpack(facts.instruction.immediate);
}
bool is_setreg(const SiteFacts& facts) {
  return is_any_of(facts, {Op::s_setreg_b32, Op::s_setreg_imm32_b32});
}

/// VCC lives in the last two SGPRs of the allocation.
RegisterSet vcc_by_number(Settings settings) {
  return settings.sgprs <= settings.target.numbered_sgprs ? pair_at(settings.sgprs - 2) : RegisterSet();
}

// The first of a pair.

RegisterSet salu_result(const SiteFacts& facts, Settings /*settings*/) {
  return only_if(facts.operation.unit == Unit::scalar_alu, facts.writes);
}

RegisterSet hardware_state_set(const SiteFacts& facts, Settings /*settings*/) {
  constexpr unsigned kVskipBit = 28;
  if (!is_setreg(facts)) return only_if(facts.instruction.op == Op::s_setvskip, set_of(kVskipBySetvskip));
  const isa::HardwareField field = field_of(facts);
  const bool sets_vskip = field.id == isa::HardwareRegister::mode && kVskipBit - field.offset < field.width;
  return set_of(hardware_register(field.id), sets_vskip ? kVskipBySetreg : kNoRegister);
}

RegisterSet wide_store_data(const SiteFacts& facts, Settings /*settings*/) {
  const isa::Instruction& instruction = facts.instruction;
  const bool is_wide = facts.operation.unit == Unit::vector_memory &&
                       instruction.encoding != isa::Encoding::mimg && instruction.data[0].dwords > 2 &&
                       !instruction.soffset.is_scalar();
  return only_if(is_wide, set_of(instruction.data[0]));
}

RegisterSet interpolation_result(const SiteFacts& facts, Settings /*settings*/) {
  return only_if(facts.operation.traits.interpolates, facts.writes);
}

// The second of a pair.

RegisterSet getreg_source(const SiteFacts& facts, Settings /*settings*/) {
  if (facts.instruction.op != Op::s_getreg_b32) return {};
  const isa::HardwareRegister id = field_of(facts).id;
  return set_of(hardware_register(id), id == isa::HardwareRegister::mode ? kVskipBySetvskip : kNoRegister);
}

RegisterSet setreg_destination(const SiteFacts& facts, Settings /*settings*/) {
  return is_setreg(facts) ? set_of(hardware_register(field_of(facts).id)) : RegisterSet();
}

RegisterSet rfe_trapsts(const SiteFacts& facts, Settings /*settings*/) {
  return only_if(is_any_of(facts, {Op::s_rfe_b64, Op::s_rfe_restore_b64}),
                 set_of(hardware_register(isa::HardwareRegister::trapsts)));
}

RegisterSet vector_vskip(const SiteFacts& facts, Settings /*settings*/) {
  return only_if(facts.is_vector(), set_of(kVskipBySetreg));
}

RegisterSet mask_tested_for_zero(const SiteFacts& facts, Settings /*settings*/) {
  RegisterSet masks;
  for (const isa::Operand& source : facts.instruction.src) {
    if (source.is(isa::Special::vccz)) masks |= pair_at(isa::kVcc);
    if (source.is(isa::Special::execz)) masks |= pair_at(isa::kExec);
  }
  return only_if(is_valu(facts), masks);
}

RegisterSet vcc_by_its_other_name(const SiteFacts& facts, Settings settings) {
  if (!is_valu(facts)) return {};
  RegisterSet others;
  for (const isa::Operand& source : facts.instruction.src) {
    if (!source.is_scalar() || source.type == isa::Type::mask) continue;
    if (set_of(source).intersects(pair_at(isa::kVcc))) others |= vcc_by_number(settings);
    if (set_of(source).intersects(vcc_by_number(settings))) others |= pair_at(isa::kVcc);
  }
  return others;
}

RegisterSet branch_vcc_by_number(const SiteFacts& facts, Settings settings) {
  return is_any_of(facts, {Op::s_cbranch_vccz, Op::s_cbranch_vccnz}) ? vcc_by_number(settings)
                                                                     : RegisterSet();
}

RegisterSet lane_number(const SiteFacts& facts, Settings /*settings*/) {
  return only_if(is_any_of(facts, {Op::v_readlane_b32, Op::v_writelane_b32}),
                 set_of(facts.instruction.src[1]));
}

RegisterSet div_fmas_vcc(const SiteFacts& facts, Settings /*settings*/) {
  return only_if(is_any_of(facts, {Op::v_div_fmas_f32, Op::v_div_fmas_f64}), pair_at(isa::kVcc));
}

/// Only the first source crosses lanes.
RegisterSet dpp_source(const SiteFacts& facts, Settings /*settings*/) {
  return only_if(facts.instruction.encoding == isa::Encoding::dpp, set_of(facts.instruction.src[0]));
}

RegisterSet dpp_exec(const SiteFacts& facts, Settings /*settings*/) {
  return only_if(facts.instruction.encoding == isa::Encoding::dpp, pair_at(isa::kExec));
}

template <Unit kUnit>
RegisterSet scalar_operands(const SiteFacts& facts, Settings /*settings*/) {
  const isa::Instruction& instruction = facts.instruction;
  return facts.operation.unit == kUnit ? set_of(instruction.base, instruction.soffset, instruction.sampler)
                                       : RegisterSet();
}

RegisterSet scalar_load_descriptor(const SiteFacts& facts, Settings /*settings*/) {
  return only_if(facts.operation.memory.descriptor, set_of(facts.instruction.base));
}

RegisterSet gds_or_message_m0(const SiteFacts& facts, Settings /*settings*/) {
  return only_if(
      facts.instruction.gds || is_any_of(facts, {Op::s_sendmsg, Op::s_sendmsghalt, Op::s_ttracedata}),
      set_of(Register{isa::kM0}));
}

RegisterSet lds_or_movrel_m0(const SiteFacts& facts, Settings /*settings*/) {
  const bool uses_m0 = facts.alu_reads_lds() || facts.instruction.lds || facts.operation.memory.addtid ||
                       moves_relative(facts.instruction.op);
  return only_if(uses_m0, set_of(Register{isa::kM0}));
}

}  // namespace

std::vector<HazardRule> hazard_rules_of(const isa::Target& target) {
  constexpr std::string_view kAfterSalu = "a scalar instruction writes";
  constexpr std::string_view kAfterSetreg = "its hardware register is set";
  const isa::HazardFacts& has = target.hazards;
  std::vector<HazardRule> rules = rules_that_apply({
      {true, {hardware_state_set, getreg_source, 2, kAfterSetreg}},
      {true, {hardware_state_set, setreg_destination, has.after_setreg, kAfterSetreg}},
      {has.trapsts_then_rfe, {hardware_state_set, rfe_trapsts, 1, "TRAPSTS is set"}},
      {true, {hardware_state_set, vector_vskip, 2, "MODE.VSKIP is set"}},
      {has.wide_store_then_valu,
       {wide_store_data, valu_result, has.valu_forwarding ? 2U : 1U, "a store of more than 64 bits sends"}},
      {true, {valu_result, mask_tested_for_zero, 5, kAfterValu}},
      {has.vcc_under_two_names, {valu_result, vcc_by_its_other_name, 1, kAfterValu}},
      {true, {valu_result, lane_number, 4, kAfterValu}},
      {true, {valu_result, div_fmas_vcc, 4, kAfterValu}},
      {has.interpolation_then_readlane,
       {interpolation_result, readlane_source, 1, "an interpolation writes"}},
      {true, {valu_result, dpp_source, 2, kAfterValu}},
      {true, {valu_result, dpp_exec, 5, kAfterValu}},
      {has.sgpr_then_vector_memory, {valu_result, scalar_operands<Unit::vector_memory>, 5, kAfterValu}},
      {has.sgpr_then_scalar_memory, {valu_result, scalar_operands<Unit::scalar_memory>, 4, kAfterValu}},
      {has.sgpr_then_scalar_memory, {salu_result, scalar_load_descriptor, 4, kAfterSalu}},
      {has.m0_then_gds_or_message, {salu_result, gds_or_message_m0, 1, kAfterSalu}},
      {has.m0_then_lds_or_movrel, {salu_result, lds_or_movrel_m0, 1, kAfterSalu}},
      {true, {salu_result, branch_vcc_by_number, 1, "a scalar instruction writes VCC as"}},
  });
  for (const HazardRule& rule : cdna_hazard_rules_of(target)) rules.push_back(rule);
  return rules;
}

unsigned wait_states_of(const isa::Instruction& instruction, const isa::Target& target) {
  // Compilers pad within functions only, trusting that a call or a return takes long enough.
  constexpr unsigned kEnoughForAnyPair = 64;
  if (instruction.op == Op::s_swappc_b64 || instruction.op == Op::s_setpc_b64) return kEnoughForAnyPair;
  return instruction.op == Op::s_nop ? instruction.immediate % target.hazards.longest_nop + 1 : 1;
}

}  // namespace gcn::check
