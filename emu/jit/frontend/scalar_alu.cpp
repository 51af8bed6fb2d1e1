// Instructions of the scalar ALU.
#include "emu/jit/frontend/translation.hpp"
#include "emu/semantics/scalar/hardware_registers.hpp"
#include "isa/codec/immediates.hpp"

namespace gcn::emu::jit {
namespace {

/// Compiled divisions switch denormals on and off. With a constant, the region goes on under the new MODE.
Outcome set_float_mode(Translation& t, const isa::Instruction& instruction) {
  const Value source = t.registers.read(ScalarSource::of(instruction.src[0], t.job.settings));
  const std::optional<uint64_t> bits = t.ir.constant_of(source);
  if (!bits) return Outcome::needs_step;
  const auto field = isa::HardwareField::unpack(instruction.immediate);
  const uint32_t changed = ((1U << field.width) - 1) << field.offset;
  t.mode.bits = (t.mode.bits & ~changed) | (static_cast<uint32_t>(*bits << field.offset) & changed);
  return Outcome::done;
}

}  // namespace

Outcome translate_indexing(Translation& t, const isa::Instruction& instruction) {
  Builder& ir = t.ir;
  const IndexingChange change = IndexingChange::of(instruction, t.job.settings);
  const Value index =
      ir.masked(ir.as_type(t.registers.read(change.index), Type::dword), IndexingChange::kIndexBits);
  const Value changed = ir.masked(ir.bit_or(index, ir.dword(change.operands)), change.changed_bits);
  t.registers.set_scalar(isa::kM0,
                         ir.bit_or(ir.masked(t.registers.scalar(isa::kM0), ~change.changed_bits), changed));
  t.mode = change.mode_after(t.mode);
  return Outcome::done;
}

Outcome translate_scalar(Translation& t, const isa::Instruction& instruction, uint64_t pc) {
  const StepSettings& settings = t.job.settings;
  const auto destination = ScalarDestination::of(instruction.dst, settings);
  if (sets_float_mode(instruction)) return set_float_mode(t, instruction);
  if (instruction.op == isa::Op::s_getpc_b64) {
    t.registers.write(destination, t.ir.qword(pc + instruction.size));
    return Outcome::done;
  }
  const Recipe& recipe = recipe_of(instruction.op);
  if (recipe.follow == nullptr) return Outcome::needs_step;

  std::array<Value, 3> parameters{};
  std::ranges::transform(scalar_parameters(instruction, settings), parameters.begin(),
                         [&](const ScalarSource& source) { return t.registers.read(source); });
  Recorder recorder = t.recorder(t.ir.qword(kAllLanes));
  const auto [value, flag] = recipe.follow(recorder, parameters);
  if (flag) t.registers.set_scalar(kScc, *flag);
  if (isa::operation(instruction.op).writes.exec) {
    t.registers.write(destination, saves_new_exec(instruction.op) ? *value : t.registers.exec());
    t.registers.write({isa::kExec, 2}, *value);
  } else if (value) {
    t.registers.write(destination, *value);
  }
  return Outcome::done;
}

}  // namespace gcn::emu::jit
