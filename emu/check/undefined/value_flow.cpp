#include "emu/check/undefined/value_flow.hpp"

#include <algorithm>

#include "emu/check/undefined/comparison.hpp"
#include "emu/check/undefined/undefined_use.hpp"
#include "emu/semantics/scalar/operand.hpp"

namespace gcn::check {
namespace {

using isa::Op;
using Rule = FlowPlan::Rule;

bool steers(const SiteFacts& facts) {
  switch (facts.instruction.op) {
    case Op::s_setpc_b64:
    case Op::s_swappc_b64:
    case Op::s_rfe_b64:
    case Op::s_rfe_restore_b64:
    case Op::s_cbranch_g_fork:
    case Op::s_cbranch_i_fork:
    case Op::s_cbranch_join:
    case Op::s_setreg_b32:
    case Op::s_setvskip: return true;
    default: return facts.operation.immediate == isa::Immediate::branch;
  }
}

bool has_in_name(const isa::Operation& operation, std::initializer_list<std::string_view> parts) {
  return std::any_of(parts.begin(), parts.end(), [&](std::string_view part) {
    return operation.name.find(part) != std::string_view::npos;
  });
}

/// Minima, maxima and conversions may leave a result that no undefined bit changes.
bool is_float_arithmetic(const SiteFacts& facts) {
  const isa::Type type = facts.operation.type(isa::Slot::dst);
  return (type == isa::Type::f32 || type == isa::Type::f64) && !facts.operation.traits.mix &&
         has_in_name(facts.operation, {"_add_f", "_sub", "_mul_f", "_mac_f", "_mad_f", "_madak", "_madmk",
                                       "_fma_f", "_fmac_f", "_rcp", "_rsq", "_sqrt"});
}

Rule rule_for(const SiteFacts& facts) {
  const isa::Instruction& instruction = facts.instruction;
  if (moves_between_lanes(instruction.op)) return Rule::by_trial;
  if (facts.is_memory()) return Rule::memory;
  if (steers(facts)) return Rule::control;
  if (facts.alu_reads_lds()) return Rule::wholly;
  if (instruction.op == Op::v_readlane_b32 || instruction.op == Op::v_readfirstlane_b32)
    return Rule::read_lane;
  if (instruction.op == Op::v_writelane_b32) return Rule::write_lane;
  if (facts.operation.compare.condition != isa::Condition::none &&
      instruction.encoding != isa::Encoding::dpp && instruction.src[0].kind != isa::OperandKind::special &&
      instruction.src[1].kind != isa::OperandKind::special) {
    return Rule::compare;
  }
  const bool moves_scalar = instruction.op == Op::s_mov_b32 || instruction.op == Op::s_mov_b64;
  if (moves_scalar && instruction.src[0].is_scalar() && instruction.dst.is_scalar() && !facts.changes_exec())
    return Rule::scalar_copy;
  if (facts.lanewise && instruction.encoding != isa::Encoding::sdwa) {
    const bool moves =
        instruction.op == Op::v_mov_b32 && (instruction.src[0].is_vgpr() || instruction.src[0].is_scalar());
    if (moves) return Rule::copy;
    if (is_float_arithmetic(facts)) return Rule::arithmetic;
  }
  return facts.writes.empty() ? Rule::wholly : Rule::by_trial;
}

bool is_arithmetic(const isa::Operation& operation) {
  return (is_float(operation.type(isa::Slot::dst)) && !has_in_name(operation, {"_pack"})) ||
         has_in_name(operation, {"_add", "_sub", "_mul", "_mad", "_min", "_max", "_med", "_cmp", "_xor",
                                 "_not", "_cvt", "_bcnt", "_ffb", "_bfrev", "_sad", "_dot"});
}

bool is_in_lane_mask(const SiteFacts& facts, Register id) {
  const isa::Operand& mask = facts.instruction.src[2];
  return mask.type == isa::Type::mask && mask.is_scalar() && (id == mask.index || id == mask.index + 1);
}

/// The lanes of a vector instruction in which one of its scalar registers matters and is undefined.
emu::LaneMask poisoned_by_scalar(const SiteFacts& facts, const ShadowRegisters& registers, Register id) {
  return is_in_lane_mask(facts, id) ? registers.undefined_bits_of_pair(facts.instruction.src[2].index)
                                    : emu::kAllLanes;
}

emu::LaneMask lanes_with_undefined_sources(const ProgramPoint& point, const FlowPlan& plan,
                                           const ShadowRegisters& registers) {
  emu::LaneMask lanes = 0;
  for (const Register id : plan.sources) {
    const emu::LaneMask undefined = registers.undefined(id);
    lanes |= undefined != 0 && !is_vgpr(id) ? poisoned_by_scalar(point.facts, registers, id) : undefined;
  }
  return lanes & point.facts.lanes_used(point.wave());
}

/// The best explanation for an undefined result in `lane`. A value from another lane comes second.
Origin origin_for(const ProgramPoint& point, const FlowPlan& plan, const ShadowRegisters& registers,
                  unsigned lane) {
  Origin best;
  for (const bool any_lane : {false, true}) {
    for (const Register id : plan.sources) {
      const emu::LaneMask lanes = registers.undefined(id) & (any_lane ? emu::kAllLanes : emu::lane_bit(lane));
      if (lanes == 0) continue;
      Origin origin = registers.read(point, id, first_lane(lanes)).origin;
      origin.computed |= id == kScc || is_in_lane_mask(point.facts, id);
      if (origin.kind > best.kind) best = origin;
    }
    if (best.kind != Origin::Kind::unread) break;
  }
  best.computed |= plan.computes;
  return best;
}

void define_results(const ProgramPoint& point, const FlowPlan& plan, ShadowRegisters& registers) {
  for (const Register id : plan.results) registers.define(id, point.wave().exec());
}

/// Trials may miss a bit of a float by chance, and no bit of an unknown float is of use.
uint32_t widen_to_floats(uint32_t bits, isa::Type type) {
  if (!is_float(type) || bits == 0) return bits;
  if (type == isa::Type::f32 || type == isa::Type::f64) return ~0U;
  return ((bits & 0xffff) != 0 ? 0xffff : 0) | ((bits >> 16) != 0 ? 0xffff0000 : 0);
}

unsigned chosen_lane(const ProgramPoint& point, const emu::StepSettings& settings) {
  const emu::Wave& wave = point.wave();
  const isa::Operand& selector = point.facts.instruction.src[1];
  if (!selector) return wave.exec() == 0 ? 0 : first_lane(wave.exec());
  return emu::ScalarSource::of(selector, settings).read(wave) % emu::kWaveSize;
}

/// v_readlane_b32 and v_writelane_b32, with which compilers spill SGPRs.
void move_one_lane(const ProgramPoint& point, ShadowRegisters& registers, unsigned lane) {
  const isa::Instruction& instruction = point.facts.instruction;
  const Taint selector = registers.read(point, register_of(instruction.src[1]), 0);
  const Taint value = selector.bits % emu::kWaveSize != 0
                          ? Taint{~0U, selector.origin}
                          : registers.read(point, register_of(instruction.src[0]), lane);
  registers.write(register_of(instruction.dst), lane, value);
}

void copy_lanes(const ProgramPoint& point, ShadowRegisters& registers, emu::LaneMask undefined) {
  const Register from = register_of(point.facts.instruction.src[0]);
  const Register to = register_of(point.facts.instruction.dst);
  registers.define(to, point.wave().exec() & ~undefined);
  emu::for_each_lane(undefined,
                     [&](unsigned lane) { registers.write(to, lane, registers.read(point, from, lane)); });
}

/// Functions save their caller's registers, whether those were set or not.
void copy_scalars(const ProgramPoint& point, ShadowRegisters& registers) {
  const isa::Instruction& instruction = point.facts.instruction;
  for (unsigned dword = 0; dword < instruction.dst.dwords; ++dword)
    registers.write(instruction.dst.index + dword, 0,
                    registers.read(point, instruction.src[0].index + dword, 0));
}

}  // namespace

FlowPlan::FlowPlan(const SiteFacts& facts, const isa::Target& target)
    : rule(rule_for(facts)), computes(is_arithmetic(facts.operation)) {
  const bool keeps = facts.operation.memory.half != isa::Half::none ||
                     (rule != Rule::wholly && may_keep_part_of_result(facts, target));
  // EXEC is reported when it is set, so it is always defined.
  const auto into = [](std::vector<Register>& list) {
    return [&list](Register id) {
      if (id != isa::kExec && id != isa::kExec + 1) list.push_back(id);
    };
  };
  (keeps ? facts.touches : facts.reads).for_each(into(sources));
  facts.writes.for_each([this](Register id) { results.push_back(id); });
  (rule == Rule::memory ? facts.reads : facts.touches).for_each(into(further_registers));
  for (Register& id : first_registers) {
    id = further_registers.empty() ? kNoRegister : further_registers.back();
    if (id != kNoRegister) further_registers.pop_back();
  }
}

void ValueFlow::follow(const ProgramPoint& point, const FlowPlan& plan, ShadowRegisters& registers) {
  const emu::LaneMask lanes = lanes_with_undefined_sources(point, plan, registers);
  if (lanes == 0) return define_results(point, plan, registers);
  switch (plan.rule) {
    case Rule::control: return steer(point, plan, registers);
    case Rule::by_trial: return by_trial(point, plan, registers);
    case Rule::copy: return copy_lanes(point, registers, lanes);
    case Rule::scalar_copy: return copy_scalars(point, registers);
    case Rule::arithmetic: return poison_each_lane(point, plan, registers, lanes);
    case Rule::read_lane:
    case Rule::write_lane:
      move_one_lane(point, registers, chosen_lane(point, settings_));
      return check_exec(point, registers);
    default: break;
  }
  const emu::LaneMask candidates = point.facts.is_vector() ? lanes : 1;
  const emu::LaneMask poisoned =
      plan.rule == Rule::compare ? undecided_lanes(point, registers, candidates) : candidates;
  const Origin origin = poisoned != 0 ? origin_for(point, plan, registers, first_lane(poisoned)) : Origin{};
  define_results(point, plan, registers);
  if (poisoned != 0) poison(point, plan, registers, poisoned, origin);
}

void ValueFlow::poison(const ProgramPoint& point, const FlowPlan& plan, ShadowRegisters& registers,
                       emu::LaneMask lanes, Origin origin) {
  origin.computed |= plan.computes;
  const Register value = register_of(point.facts.instruction.dst);
  for (const Register id : plan.results) {
    if (is_vgpr(id)) {
      emu::for_each_lane(lanes, [&](unsigned lane) { registers.write(id, lane, {~0U, origin}); });
    } else if (id == value || id == kScc) {
      registers.write(id, 0, {~0U, origin});
    } else {
      const bool high_half = id % 2 != 0 && point.facts.writes.has(id - 1);
      registers.write(id, 0, {static_cast<uint32_t>(high_half ? lanes >> 32 : lanes), origin});
    }
  }
  check_exec(point, registers);
}

void ValueFlow::poison_each_lane(const ProgramPoint& point, const FlowPlan& plan, ShadowRegisters& registers,
                                 emu::LaneMask lanes) {
  // Compilers leave sums of undefined numbers in loops, where a vector has a component too many.
  emu::LaneMask kept = lanes;
  for (const Register id : plan.results) {
    kept &= point.facts.reads.has(id) ? registers.line_of(id).poisoned() : 0;
  }
  emu::for_each_lane(lanes & ~kept,
                     [&](unsigned lane) { origins_[lane] = origin_for(point, plan, registers, lane); });
  for (const Register id : plan.results) {
    registers.define(id, point.wave().exec() & ~lanes);
    emu::for_each_lane(lanes & ~kept,
                       [&](unsigned lane) { registers.write(id, lane, {~0U, origins_[lane]}); });
  }
}

void ValueFlow::by_trial(const ProgramPoint& point, const FlowPlan& plan, ShadowRegisters& registers) {
  const std::vector<Trials::Result>& results = trials_.run(point, registers);
  const emu::LaneMask active = point.wave().exec();

  // A result may take the place of a source, so all origins are found first.
  emu::LaneMask unsettled = 0;
  for (const Trials::Result& result : results) {
    const unsigned count = is_vgpr(result.id) ? emu::kWaveSize : 1;
    emu::LaneMask lanes = 0;
    for (unsigned lane = 0; lane < count; ++lane) lanes |= emu::LaneMask{result.unsettled[lane] != 0} << lane;
    unsettled |= is_vgpr(result.id) ? lanes & active : lanes;
  }
  emu::for_each_lane(unsettled,
                     [&](unsigned lane) { origins_[lane] = origin_for(point, plan, registers, lane); });

  define_results(point, plan, registers);
  for (const Trials::Result& result : results) {
    const isa::Type type = is_vgpr(result.id) ? point.facts.instruction.dst.type : isa::Type::none;
    emu::for_each_lane(unsettled & (is_vgpr(result.id) ? active : 1), [&](unsigned lane) {
      registers.write(result.id, lane, {widen_to_floats(result.unsettled[lane], type), origins_[lane]});
    });
  }
  check_exec(point, registers);
}

void ValueFlow::steer(const ProgramPoint& point, const FlowPlan& plan, ShadowRegisters& registers) {
  const Op op = point.facts.instruction.op;
  const bool has_known_lane = (point.wave().vcc() & ~registers.undefined_bits_of_pair(isa::kVcc)) != 0;
  if ((op == Op::s_cbranch_vccz || op == Op::s_cbranch_vccnz) && has_known_lane) return;
  const char* use = op == Op::s_setreg_b32 || op == Op::s_setvskip ? "the wave's mode depends on"
                                                                   : "this branch depends on";
  for (const Register id : plan.sources) {
    const bool tests_vcc = id == isa::kVcc || id == isa::kVcc + 1;
    const emu::LaneMask lanes = emu::LaneMask{registers.peek(id, 0).bits} << (id == isa::kVcc ? 0 : 32);
    require_defined(reporter_, point, registers, id, tests_vcc ? lanes : emu::kAllLanes, use);
    if (tests_vcc && lanes != 0) return registers.define(isa::kVcc + 1, emu::kAllLanes);
  }
  define_results(point, plan, registers);
}

// To mask lanes off is how vector code branches.
void ValueFlow::check_exec(const ProgramPoint& point, ShadowRegisters& registers) {
  const emu::LaneMask lanes = registers.undefined_bits_of_pair(isa::kExec);
  if (lanes == 0) return;
  const Origin origin = registers.peek(isa::kExec + first_lane(lanes) / 32, 0).origin;
  report_undefined_use(reporter_, point, lanes, origin, [] { return "this branch depends on"; });
  registers.define(isa::kExec, emu::kAllLanes);
  registers.define(isa::kExec + 1, emu::kAllLanes);
}

}  // namespace gcn::check
