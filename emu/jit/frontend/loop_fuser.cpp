#include "emu/jit/frontend/loop_fuser.hpp"

#include <algorithm>
#include <vector>

#include "emu/jit/frontend/recorded_operations.hpp"
#include "emu/jit/frontend/vector_lowering.hpp"
#include "emu/semantics/vector/operands.hpp"

namespace gcn::emu::jit {
namespace {

using Form = Node::Form;
using Shape = VectorSource::Shape;
using SourceKind = VectorSource::Kind;

/// In host instructions. A short loop lets the CPU overlap its chunks, and so hide the latency of dependent
/// instructions.
constexpr size_t kLongestRun = 64;
/// A long run goes on if fewer guest instructions than this are left before a branch: they would not pay for
/// a loop of their own.
constexpr int kShortestRest = 8;
/// Even if every node is spilled, the workspace has a slot for it.
constexpr size_t kMostNodes = Workspace::kSlots / 2;

std::span<const VectorSource> parameters_of(const VectorPlan& plan) {
  return {plan.parameters.data(), plan.parameter_count};
}

bool can_compile(const VectorSource& source, Kind parameter) {
  if (parameter == Kind::boolean && (source.kind != SourceKind::mask || source.is_modified())) return false;
  return source.kind <= SourceKind::mask && source.scalar.kind <= ScalarSource::Kind::pair &&
         source.shape != Shape::widened_half;
}

bool can_compile(const VectorPlan& plan, const Recording& recording, Mode mode) {
  for (size_t index = 0; index < plan.parameter_count; ++index) {
    if (!can_compile(plan.parameters[index], recording.terms[index].kind)) return false;
  }
  const bool rounds_to_nearest =
      mode.f32().rounding == Rounding::nearest_even && mode.f64_f16().rounding == Rounding::nearest_even;
  const bool extends_sign =
      plan.destination.field != isa::Select::dword && plan.destination.unused == isa::Unused::sext;
  const bool writes_odd_mask = plan.has_flags && (plan.flags.dwords != 2 || plan.flags.index % 2 != 0);
  return (rounds_to_nearest || plan.rounding == RoundingField::none) && !extends_sign && !writes_odd_mask;
}

/// The host float mode that an operation needs, if any. The host flushes denormals at no cost, but for f32
/// and f64 alike. Where that would be wrong, the mode keeps them and extra instructions flush.
std::optional<HostFloatMode> float_mode_for(const Recording& recording, Mode mode) {
  std::optional<HostFloatMode> wanted;
  for (const Term& term : recording.terms) {
    if (term.inputs == Denormals::keep || term.output == Denormals::keep)
      return HostFloatMode::keep_denormals;
    if (term.inputs == Denormals::flush || term.output == Denormals::flush) {
      wanted = mode.f32().flush_outputs ? HostFloatMode::flush_denormals : HostFloatMode::keep_denormals;
    }
  }
  return wanted;
}

}  // namespace

std::optional<LoopFuser::Operation> LoopFuser::operation_of(const isa::Instruction& instruction,
                                                            Mode mode) const {
  if (instruction.encoding == isa::Encoding::dpp) return std::nullopt;
  std::optional<Recording> recording = record_operation(instruction, mode, context_.settings.target);
  if (!recording) return std::nullopt;
  const VectorPlan plan = plan_vector(instruction, context_.settings);
  if (!can_compile(plan, *recording, mode)) return std::nullopt;
  return Operation{std::move(*recording), plan};
}

bool LoopFuser::add(const isa::Instruction& instruction, uint64_t pc, Mode mode) {
  // A packed f32 instruction is two plain ones, which both read their sources before either writes.
  const auto halves = halves_of(instruction, context_.settings);
  std::vector<Operation> operations;
  for (const isa::Instruction& part :
       halves ? std::span<const isa::Instruction>(*halves) : std::span(&instruction, 1)) {
    std::optional<Operation> operation = operation_of(part, mode);
    if (!operation) return false;
    operations.push_back(std::move(*operation));
  }

  const std::optional<HostFloatMode> float_mode = float_mode_for(operations.front().recording, mode);
  const auto must_finish = [&](const Operation& next) {
    return must_finish_before(next.plan, float_mode, pc);
  };
  if (std::ranges::any_of(operations, must_finish)) finish(pc);
  if (float_mode) pending_.float_mode = float_mode;

  for (Operation& operation : operations)
    lower(operation, float_mode.value_or(HostFloatMode::keep_denormals));
  for (const Operation& operation : operations) write_results(operation);
  if (pending_.results.masks.contains(isa::kExec)) finish(pc + instruction.size);
  return true;
}

void LoopFuser::lower(Operation& operation, HostFloatMode float_mode) {
  std::vector<WideValue> parameters;
  for (const VectorSource& source : parameters_of(operation.plan)) parameters.push_back(parameter(source));
  operation.values = lower_to_nodes(pending_.program, operation.recording, parameters, float_mode);
  pending_.strided.analysis().follow(pending_.program, operation.recording, operation.values);
}

void LoopFuser::write_results(const Operation& operation) {
  const auto& [recording, plan, values] = operation;
  if (recording.value) write(plan.destination, values[*recording.value]);
  if (plan.has_flags) {
    forget(scalar_pair(plan.flags.index));
    pending_.results.masks[plan.flags.index] = values[*recording.flag].first;
  }
  if (plan.flags_to_exec) pending_.results.masks[isa::kExec] = values[*recording.flag].first;
  for (const std::optional<uint16_t>& term : {recording.value, recording.flag}) {
    if (!term) continue;
    count(values[*term].first);
    count(values[*term].second);
  }
}

/// Adds a result to the length of the run. One with strides counts as one instruction: it is mostly an
/// address, which is computed for the bases alone.
void LoopFuser::count(Value value) {
  pending_.program.count_towards_length(value,
                                        pending_.strided.analysis().of(pending_.program, value).has_value());
}

bool LoopFuser::is_long(uint64_t pc) const {
  if (pending_.program.nodes().size() > kMostNodes) return true;
  return pending_.program.instruction_count() > kLongestRun && !liveness_.branches_within(kShortestRest, pc);
}

ScalarSet LoopFuser::masks_held_back() const {
  ScalarSet registers;
  for (const auto& [pair, value] : pending_.results.masks) registers |= scalar_pair(pair);
  return registers;
}

bool LoopFuser::must_finish_before(const VectorPlan& plan, std::optional<HostFloatMode> float_mode,
                                   uint64_t pc) const {
  const ScalarSet held_back = masks_held_back();
  for (const VectorSource& source : parameters_of(plan)) {
    if (source.kind == SourceKind::vgpr || source.scalar.kind == ScalarSource::Kind::constant) continue;
    if (source.kind == SourceKind::mask && pending_.results.masks.contains(source.scalar.index)) continue;
    if ((held_back & scalar_pair(source.scalar.index)).any()) return true;
  }
  return is_long(pc) || !pending_.stores.empty() ||
         pending_.results.masks.size() + 2 > ProgramResults::kMostMasks ||
         (float_mode && pending_.float_mode && float_mode != pending_.float_mode);
}

void LoopFuser::make_way_for_scalar(uint64_t pc) {
  const RegisterEffects& effects = liveness_.effects_at(pc);
  if (!pending_.stores.empty() ||
      (effects.scalar_writes & (scalar_pair(isa::kExec) | pending_.read_by_loads)).any() ||
      ((effects.scalar_reads | effects.scalar_writes) & masks_held_back()).any()) {
    finish(pc);
  }
  forget(effects.scalar_writes);
}

void LoopFuser::forget(const ScalarSet& overwritten) {
  std::erase_if(pending_.broadcasts, [&](const auto& copy) { return overwritten[copy.first]; });
  std::erase_if(pending_.mask_copies,
                [&](const auto& copy) { return (overwritten & scalar_pair(copy.first)).any(); });
}

Value LoopFuser::vgpr(unsigned index) {
  const auto written = pending_.results.vgprs.find(index);
  if (written != pending_.results.vgprs.end()) return written->second;
  const size_t known_nodes = pending_.program.nodes().size();
  const Value input = pending_.program.leaf(Form::vgpr, index);
  // KnownStrides has no room for AGPRs and private dwords, which are no addresses.
  if (input < known_nodes || index >= isa::kFirstAgpr ||
      context_.feedback.irregular_inputs.contains({block_pc_, index}))
    return input;
  if (const std::optional<Strides> strides = strides_of(sample_.vgpr[index], sample_.exec()))
    pending_.strided.analysis().guess_input(input, *strides);
  return input;
}

Value LoopFuser::scalar_dword(const ScalarSource& source, unsigned dword) {
  if (source.kind == ScalarSource::Kind::constant) {
    return pending_.program.dwords(static_cast<uint32_t>(source.constant >> (32 * dword)));
  }
  const auto [copy, added] = pending_.broadcasts.try_emplace(source.index + dword);
  if (added) {
    asmjit::Operand from = scalars_.read(source.index + dword, 1);
    if (from.isReg()) {
      a_.emit(Inst::kIdVmovd, x86::xmm0, from);
      from = x86::xmm0;
    }
    a_.emit(Inst::kIdVpbroadcastd, x86::ymm0, from);
    a_.vmovaps(workspace_slot(pending_.slots, kRepeatingBytes), x86::ymm0);
    copy->second = pending_.program.leaf(Form::slot, pending_.slots++);
    pending_.strided.analysis().guess_scalar(copy->second, sample_.sgpr[source.index + dword]);
  }
  return copy->second;
}

Value LoopFuser::mask(const ScalarSource& source) {
  const bool is_constant = source.kind == ScalarSource::Kind::constant;
  if (!is_constant && pending_.results.masks.contains(source.index))
    return pending_.results.masks[source.index];
  if (!is_constant && pending_.mask_copies.contains(source.index)) return pending_.mask_copies[source.index];
  a_.emit(x86::Inst::kIdMov, x86::rax,
          is_constant ? asmjit::Operand(asmjit::Imm(source.constant)) : scalars_.read(source.index, 2));
  a_.mov(workspace_slot(pending_.slots, sizeof(LaneMask)), x86::rax);
  const Value copy = pending_.program.leaf(Form::lane_mask, pending_.slots++);
  if (!is_constant) pending_.mask_copies[source.index] = copy;
  const LaneMask active_bits = source.read(sample_) & sample_.exec();
  if (active_bits == 0 || active_bits == sample_.exec()) pending_.strided.analysis().guess_input(copy, {});
  return copy;
}

Value LoopFuser::field_of(Value value, isa::Select select, bool is_signed) {
  LaneProgram& p = pending_.program;
  const auto [position, width] = BitField::of(select);
  return p.shift_right(p.shift_left(value, p.dwords(32 - position - width)), p.dwords(32 - width), is_signed);
}

WideValue LoopFuser::parameter(const VectorSource& source) {
  LaneProgram& p = pending_.program;
  if (source.kind == SourceKind::mask) {
    const Value bits = mask(source.scalar);
    return {bits, bits};
  }
  const auto dword = [&](unsigned k) {
    return source.kind == SourceKind::vgpr ? vgpr(source.index + k) : scalar_dword(source.scalar, k);
  };
  if (source.dwords == 2) {
    const WideValue whole = p.join(dword(0), dword(1));
    const auto with_sign = [&](Value half) {
      return p.bit_xor(p.bit_and(half, p.qwords(~(uint64_t{source.cleared} << 32))),
                       p.qwords(uint64_t{source.flipped} << 32));
    };
    return {with_sign(whole.first), with_sign(whole.second)};
  }
  Value value = field_of(dword(0), source.low, source.shape == Shape::signed_field);
  if (source.shape == Shape::two_words) {
    value = p.bit_or(value, p.shift_left(field_of(dword(0), source.high, false), p.dwords(16)));
  } else if (source.shape == Shape::whole) {
    value = dword(0);
  }
  value = p.bit_xor(p.bit_and(value, p.dwords(~source.cleared)), p.dwords(source.flipped));
  return {value, value};
}

void LoopFuser::write(const VectorDestination& destination, WideValue value) {
  LaneProgram& p = pending_.program;
  std::map<unsigned, Value>& vgprs = pending_.results.vgprs;
  if (destination.dwords == 2) {
    vgprs[destination.index] = p.low_of(value);
    vgprs[destination.index + 1] = p.high_of(value);
    return;
  }
  const auto [position, width] = BitField::of(destination.field);
  const uint32_t field = UINT32_MAX >> (32 - width) << position;
  const uint32_t preserved = destination.unused == isa::Unused::preserve ? ~field : 0;
  const Value merged = p.bit_or(p.bit_and(p.shift_left(value.first, p.dwords(position)), p.dwords(field)),
                                p.bit_and(vgpr(destination.index), p.dwords(preserved)));
  vgprs[destination.index] = merged;
}

}  // namespace gcn::emu::jit
