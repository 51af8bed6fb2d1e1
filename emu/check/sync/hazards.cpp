#include "emu/check/sync/hazards.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "isa/codec/immediates.hpp"

namespace gcn::check {
namespace {

using isa::Encoding;
using isa::Op;
using isa::Unit;

constexpr Causes kValuWroteVgpr = 1 << 0;
constexpr Causes kValuWroteSgpr = 1 << 1;
constexpr Causes kValuWroteSpecial = 1 << 2;
constexpr Causes kSaluWroteSgpr = 1 << 3;
constexpr Causes kSaluWroteM0 = 1 << 4;
constexpr Causes kHardwareRegisterSet = 1 << 5;
constexpr Causes kWideStore = 1 << 6;
constexpr Causes kInterpolated = 1 << 7;

// Stand-ins for state that is no register of a wave.
constexpr Register kVskipBySetreg = kRegisterCount;
constexpr Register kVskipBySetvskip = kRegisterCount + 1;
constexpr Register hardware_register(isa::HardwareRegister id) {
  return kRegisterCount + 2 + static_cast<unsigned>(id) % 32;
}

const RegisterSet kAllVgprs = RegisterSet::between(kFirstVgpr, kRegisterCount);
const RegisterSet kNumberedSgprs = RegisterSet::between(0, isa::kSgprCount);
const RegisterSet kSpecialSgprs = RegisterSet::between(isa::kSgprCount, isa::kScalarFileSize);

template <class... Parts>
RegisterSet set_of(const Parts&... parts) {
  RegisterSet set;
  (set.add(parts), ...);
  return set;
}
RegisterSet pair_at(unsigned first) { return RegisterSet::between(first, first + 2); }

Causes valu_causes(const RegisterSet& written) {
  return (written.intersects(kAllVgprs) ? kValuWroteVgpr : 0) |
         (written.intersects(kNumberedSgprs) ? kValuWroteSgpr : 0) |
         (written.intersects(kSpecialSgprs) ? kValuWroteSpecial : 0);
}

bool sets_hardware_register(Op op) { return op == Op::s_setreg_b32 || op == Op::s_setreg_imm32_b32; }

bool is_wide_store(const SiteFacts& facts, const isa::HazardFacts& rules) {
  const isa::Instruction& instruction = facts.instruction;
  return rules.wide_store_then_valu && facts.operation.unit == Unit::vector_memory &&
         instruction.encoding != Encoding::mimg && instruction.data[0].dwords > 2 &&
         !instruction.soffset.is_scalar();
}

uint8_t wait_states_of(const isa::Instruction& instruction, const isa::HazardFacts& rules) {
  // Compilers pad within functions only, trusting that a call or a return takes long enough.
  if (instruction.op == Op::s_swappc_b64 || instruction.op == Op::s_setpc_b64) return HazardWindow::kLength;
  if (instruction.op != Op::s_nop) return 1;
  const unsigned count = instruction.immediate % rules.longest_nop + 1;
  return static_cast<uint8_t>(std::min(count, HazardWindow::kLength));
}

/// Fills in the plan of one instruction, rule by rule.
class HazardRules {
 public:
  HazardRules(HazardPlan& plan, const emu::StepSettings& settings)
      : plan_(plan),
        facts_(plan.facts),
        instruction_(facts_.instruction),
        op_(instruction_.op),
        rules_(settings.target.hazards),
        vcc_by_number_(pair_at(settings.sgprs - 2) & kNumberedSgprs) {}

  void as_first() {
    if (facts_.operation.unit == Unit::vector_alu) {
      expose(valu_causes(facts_.writes) | (facts_.operation.traits.interpolates ? kInterpolated : 0),
             facts_.writes);
    } else if (sets_hardware_register(op_)) {
      const isa::HardwareField field = isa::HardwareField::unpack(instruction_.immediate);
      constexpr unsigned kVskipBit = 28;
      const bool vskip = field.id == isa::HardwareRegister::mode && kVskipBit - field.offset < field.width;
      expose(kHardwareRegisterSet, set_of(hardware_register(field.id), vskip ? kVskipBySetreg : kNoRegister));
    } else if (op_ == Op::s_setvskip) {
      expose(kHardwareRegisterSet, set_of(kVskipBySetvskip));
    } else if (facts_.operation.unit == Unit::scalar_alu) {
      expose(kSaluWroteSgpr | (facts_.writes.has(isa::kM0) ? kSaluWroteM0 : 0), facts_.writes);
    } else if (is_wide_store(facts_, rules_)) {
      expose(kWideStore, set_of(instruction_.data[0]));
    }
  }

  void as_second() {
    hardware_registers();
    if (facts_.operation.unit == Unit::vector_alu) vector_alu();
    memory_operands();
    m0_users();
    if (op_ == Op::s_cbranch_vccz || op_ == Op::s_cbranch_vccnz) {
      need(kSaluWroteSgpr, vcc_by_number_, 1, "a scalar instruction writes VCC as");
    }
  }

 private:
  void expose(Causes causes, const RegisterSet& registers) {
    plan_.causes = causes;
    plan_.exposed = registers;
  }

  void need(Causes causes, const RegisterSet& registers, unsigned wait_states, std::string_view after) {
    if (registers.empty()) return;
    plan_.needs.push_back({causes, registers, wait_states, after});
    for (unsigned passed = 0; passed < wait_states; ++passed)
      plan_.too_close |= uint64_t{causes} << (8 * passed);
  }

  void need_after_valu(const RegisterSet& registers, unsigned wait_states) {
    need(valu_causes(registers), registers, wait_states, "a vector instruction writes");
  }

  void hardware_registers() {
    const isa::HardwareRegister id = isa::HardwareField::unpack(instruction_.immediate).id;
    if (op_ == Op::s_getreg_b32) {
      const Register vskip = id == isa::HardwareRegister::mode ? kVskipBySetvskip : kNoRegister;
      need(kHardwareRegisterSet, set_of(hardware_register(id), vskip), 2, "its hardware register is set");
    } else if (sets_hardware_register(op_)) {
      need(kHardwareRegisterSet, set_of(hardware_register(id)), rules_.after_setreg,
           "its hardware register is set");
    } else if ((op_ == Op::s_rfe_b64 || op_ == Op::s_rfe_restore_b64) && rules_.trapsts_then_rfe) {
      need(kHardwareRegisterSet, set_of(hardware_register(isa::HardwareRegister::trapsts)), 1,
           "TRAPSTS is set");
    } else if (facts_.is_vector()) {
      need(kHardwareRegisterSet, set_of(kVskipBySetreg), 2, "MODE.VSKIP is set");
    }
  }

  void vector_alu() {
    need(kWideStore, facts_.writes & kAllVgprs, 1, "a store of more than 64 bits sends");
    for (const isa::Operand& source : instruction_.src) {
      if (source.is(isa::Special::vccz)) need_after_valu(pair_at(isa::kVcc), 5);
      if (source.is(isa::Special::execz)) need_after_valu(pair_at(isa::kExec), 5);
      if (rules_.vcc_under_two_names && source.type != isa::Type::mask) vcc_under_two_names(set_of(source));
    }
    if (op_ == Op::v_readlane_b32 || op_ == Op::v_writelane_b32)
      need_after_valu(set_of(instruction_.src[1]), 4);
    if (op_ == Op::v_div_fmas_f32 || op_ == Op::v_div_fmas_f64) need_after_valu(pair_at(isa::kVcc), 4);
    if ((op_ == Op::v_readlane_b32 || op_ == Op::v_readfirstlane_b32) && rules_.interpolation_then_readlane) {
      need(kInterpolated, set_of(instruction_.src[0]), 1, "an interpolation writes");
    }
    if (instruction_.encoding == Encoding::dpp) {
      need_after_valu(facts_.reads & kAllVgprs, 2);
      need_after_valu(pair_at(isa::kExec), 5);
    }
  }

  void vcc_under_two_names(const RegisterSet& source) {
    if (source.intersects(pair_at(isa::kVcc))) need_after_valu(vcc_by_number_, 1);
    if (source.intersects(vcc_by_number_)) need_after_valu(pair_at(isa::kVcc), 1);
  }

  void memory_operands() {
    const RegisterSet scalars = set_of(instruction_.base, instruction_.soffset, instruction_.sampler);
    if (facts_.operation.unit == Unit::vector_memory && rules_.sgpr_then_vector_memory) {
      need_after_valu(scalars, 5);
    } else if (facts_.operation.unit == Unit::scalar_memory && rules_.sgpr_then_scalar_memory) {
      need_after_valu(scalars, 4);
      if (facts_.operation.memory.descriptor) {
        need(kSaluWroteSgpr, set_of(instruction_.base), 4, "a scalar instruction writes");
      }
    }
  }

  void m0_users() {
    const bool gds_or_message =
        instruction_.gds || op_ == Op::s_sendmsg || op_ == Op::s_sendmsghalt || op_ == Op::s_ttracedata;
    const bool lds_or_movrel =
        facts_.alu_reads_lds() || instruction_.lds || facts_.operation.memory.addtid || moves_relative(op_);
    if ((gds_or_message && rules_.m0_then_gds_or_message) ||
        (lds_or_movrel && rules_.m0_then_lds_or_movrel)) {
      need(kSaluWroteM0, set_of(Register{isa::kM0}), 1, "a scalar instruction writes");
    }
  }

  HazardPlan& plan_;
  const SiteFacts& facts_;
  const isa::Instruction& instruction_;
  Op op_;
  isa::HazardFacts rules_;
  /// VCC lives in the last two SGPRs of the allocation.
  RegisterSet vcc_by_number_;
};

std::string hazard_message(const HazardPlan::Need& need, const HazardPlan& first, unsigned passed,
                           const isa::Target& target) {
  const Register through = (need.registers & first.exposed).first();
  return fmt::format(
      "on {} this instruction needs {} wait state{} after {}{}, and has {}; put `s_nop {}` before it",
      target.name, need.wait_states, need.wait_states == 1 ? "" : "s", need.after,
      through < kRegisterCount ? " " + register_name(through) : "", passed, need.wait_states - passed - 1);
}

}  // namespace

HazardPlan::HazardPlan(const SiteFacts& site, const emu::StepSettings& settings)
    : wait_states(wait_states_of(site.instruction, settings.target.hazards)), facts(site) {
  HazardRules rules(*this, settings);
  rules.as_first();
  rules.as_second();
}

template <class Visit>
void HazardWindow::for_each_hazard(const HazardPlan& plan, Visit visit) const {
  for (const HazardPlan::Need& need : plan.needs) {
    for (unsigned passed = 0; passed < need.wait_states; ++passed) {
      if (((recent_ >> (8 * passed)) & need.causes) == 0) continue;
      const HazardPlan& first = *plans_[(clock_ - passed) % plans_.size()];
      if (!first.exposed.intersects(need.registers)) continue;
      visit(need, first, passed);
      break;
    }
  }
}

bool HazardWindow::is_too_close_to(const HazardPlan& plan) const {
  bool found = false;
  if (has_any_of(plan.too_close))
    for_each_hazard(plan, [&found](const auto&... /*hazard*/) { found = true; });
  return found;
}

void HazardWindow::examine(const Moment& moment, const HazardPlan& plan, Reporter& reporter) const {
  for_each_hazard(plan, [&](const HazardPlan::Need& need, const HazardPlan& first, unsigned passed) {
    const emu::LaneMask lanes = moment.wave().exec();
    reporter.report({emu::FindingKind::hazard, moment.place(lanes), moment.place_of(first.facts, lanes),
                     "the instruction that it follows too closely"},
                    [&] { return hazard_message(need, first, passed, reporter.launch().dispatch().target); });
  });
}

}  // namespace gcn::check
