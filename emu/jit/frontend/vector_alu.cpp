// Instructions of the vector ALU: the operands that their VectorPlan names, around their generic operation.
#include <algorithm>

#include "emu/jit/frontend/translation.hpp"
#include "emu/semantics/memory/families.hpp"
#include "emu/semantics/vector/operands.hpp"

namespace gcn::emu::jit {
namespace {

using Shape = VectorSource::Shape;
using SourceKind = VectorSource::Kind;

std::span<const VectorSource> parameters_of(const VectorPlan& plan) {
  return {plan.parameters.data(), plan.parameter_count};
}

bool has_only_register_sources(const VectorPlan& plan) {
  return std::ranges::all_of(parameters_of(plan), [](const VectorSource& source) {
    return source.kind < SourceKind::mask || (source.kind == SourceKind::mask && !source.is_modified());
  });
}

const Recipe& recipe_for(const isa::Instruction& instruction, const VectorPlan& plan) {
  return plan.saturates ? saturating_recipe_of(instruction.op) : recipe_of(instruction.op);
}

bool can_translate(const isa::Instruction& instruction, const VectorPlan& plan, Mode mode) {
  const Recipe& recipe = recipe_for(instruction, plan);
  const bool rounds_to_nearest =
      mode.f32().rounding == Rounding::nearest_even && mode.f64_f16().rounding == Rounding::nearest_even;
  const bool modifies_output =
      (instruction.clamp && !plan.saturates) || instruction.omod != isa::OutputModifier::none;
  const bool has_mask_in_vgprs =
      instruction.src[2].type == isa::Type::mask && plan.parameters[2].kind != SourceKind::mask;
  return recipe.follow != nullptr && !has_mask_in_vgprs && has_only_register_sources(plan) &&
         (recipe.gives_float || !modifies_output) &&
         (rounds_to_nearest || plan.rounding == RoundingField::none) &&
         (!plan.has_flags || plan.flags.dwords == 2);
}

Value permuted(Translation& t, Value lanes, const std::array<uint8_t, kWaveSize>& sources) {
  t.crosses_lanes = true;
  const Pattern& route = t.job.details.patterns.make([&](unsigned lane) { return sources[lane]; });
  return t.ir.make(Op::permute, t.ir.type_of(lanes), {lanes}, detail_of(&route), true);
}

/// One operation, from its reads to its writes.
class VectorOperation {
 public:
  VectorOperation(Translation& t, const isa::Instruction& instruction, const VectorPlan& plan)
      : t_(t),
        ir_(t.ir),
        plan_(plan),
        exec_(t.registers.exec()),
        recorder_(t.recorder(exec_)),
        writes_(ir_.boolean(true)) {
    std::array<Value, kMaxLaneParameters> parameters{};
    for (size_t number = 0; number < plan.parameter_count; ++number)
      parameters[number] = parameter(plan.parameters[number], number == 0 && plan.dpp);
    if (instruction.op == isa::Op::v_perm_b32) parameters[2] = as_in_sample(parameters[2]);
    results_ = recipe_for(instruction, plan).follow(recorder_, parameters);
    if (recipe_for(instruction, plan).gives_float)
      results_.value = with_output_modifiers(recorder_, *results_.value, instruction);
  }

  void write_results() {
    const VectorDestination& destination = plan_.destination;
    for (unsigned k = 0; k < destination.dwords; ++k) {
      Value dword = k == 0 ? ir_.as_type(*results_.value, Type::dword) : ir_.high(*results_.value);
      if (destination.field != isa::Select::dword && k == 0) dword = placed_in_field(dword);
      if (plan_.dpp) dword = ir_.select(writes_, dword, t_.registers.vgpr(destination.index + k));
      t_.set_vgpr(destination.index + k, dword);
    }
    if (!plan_.has_flags) return;
    const Value flags = ir_.bit_and(ir_.collect(ir_.bit_and(*results_.flag, writes_)), exec_);
    t_.registers.write(plan_.flags, flags);
    if (plan_.flags_to_exec) t_.registers.write({isa::kExec, 2}, flags);
  }

 private:
  /// v_perm_b32 takes no literal, so compilers keep its constant in an SGPR. Knowing it saves most of the
  /// work.
  Value as_in_sample(Value selector) {
    const std::optional<uint64_t> known = t_.sample.of(selector);
    if (!known || !t_.may_guess(Guess::same_selector)) return selector;
    ir_.guard(Guess::same_selector, ir_.equal(selector, ir_.dword(*known)));
    return ir_.dword(*known);
  }

  Value field_of(Value dword, BitField field, bool is_signed) {
    if (!is_signed) return ir_.masked(ir_.shift_right(dword, field.offset), field.mask() >> field.offset);
    return ir_.shift_right(ir_.shift_left(dword, 32 - field.offset - field.width), 32 - field.width, true);
  }

  Value placed_in_field(Value result) {
    const VectorDestination& where = plan_.destination;
    const BitField field = BitField::of(where.field);
    const bool extends_sign = where.unused == isa::Unused::sext;
    const Value placed = ir_.shift_left(field_of(result, {0, field.width}, extends_sign), field.offset);
    if (where.unused != isa::Unused::preserve) return placed;
    return ir_.bit_or(placed, ir_.masked(t_.registers.vgpr(where.index), ~field.mask()));
  }

  Value reshaped(const VectorSource& source, Value dword) {
    if (source.shape == Shape::whole) return dword;
    const Value low = field_of(dword, BitField::of(source.low), source.shape == Shape::signed_field);
    if (source.shape == Shape::widened_half) return widened_half(recorder_, low);
    if (source.shape != Shape::two_words) return low;
    return ir_.bit_or(low, ir_.shift_left(field_of(dword, BitField::of(source.high), false), 16));
  }

  /// As DppRoute::move does.
  Value moved_across_lanes(Value dword) {
    const DppRoute& route = *plan_.dpp;
    std::array<uint8_t, kWaveSize> sources = route.source;
    // A lane without a source reads one that is near, and drops it.
    for_each_lane(~route.has_source, [&](unsigned lane) { sources[lane] = static_cast<uint8_t>(lane); });
    const Value is_valid =
        ir_.bit_and(ir_.expand(ir_.qword(route.has_source)), permuted(t_, ir_.expand(exec_), sources));
    writes_ =
        ir_.bit_and(ir_.expand(ir_.qword(route.enabled)), route.reads_zero ? ir_.boolean(true) : is_valid);
    const Value moved = permuted(t_, dword, sources);
    return route.reads_zero ? ir_.select(is_valid, moved, ir_.dword(0)) : moved;
  }

  /// A carry is masked by EXEC, which makes no difference to the lanes that read it.
  Value lanes_of_mask(Value mask) {
    const Node node = ir_[mask];
    const bool is_masked = node.op == Op::bit_and && ir_.is_subset(exec_, node.operands[1]);
    return ir_.expand(is_masked ? node.operands[0] : mask);
  }

  Value parameter(const VectorSource& source, bool moves) {
    const auto scalar = [&] { return ir_.as_type(t_.registers.read(source.scalar), Type::qword); };
    if (source.kind == SourceKind::mask) return lanes_of_mask(scalar());
    const auto dword = [&](unsigned k) {
      const Value own = source.kind == SourceKind::vgpr ? t_.registers.vgpr(source.index + k)
                                                        : (k == 0 ? ir_.low(scalar()) : ir_.high(scalar()));
      return moves ? moved_across_lanes(own) : own;
    };
    Value value = dword(0);
    value = source.dwords == 2 ? ir_.join(value, dword(1)) : reshaped(source, value);
    if (source.cleared == 0 && source.flipped == 0) return value;
    const unsigned shift = source.dwords == 2 ? 32 : 0;
    return ir_.bit_xor(ir_.masked(value, ~(uint64_t{source.cleared} << shift)),
                       ir_.like(value, uint64_t{source.flipped} << shift));
  }

  Translation& t_;
  Builder& ir_;
  const VectorPlan& plan_;
  Value exec_;
  Recorder recorder_;
  /// Which of the active lanes write their result.
  Value writes_;
  Results results_;
};

/// v_readlane_b32, v_readfirstlane_b32 and v_writelane_b32, which take no notice of EXEC.
Outcome translate_single_lane(Translation& t, const isa::Instruction& instruction, const VectorPlan& plan) {
  Builder& ir = t.ir;
  const VectorSource& source = plan.parameters[0];
  const bool names_lane = instruction.op != isa::Op::v_readfirstlane_b32;
  if (!has_only_register_sources(plan) || (names_lane && plan.parameters[1].kind != SourceKind::scalar))
    return Outcome::needs_step;
  const auto scalar = [&](const VectorSource& from) {
    return ir.as_type(t.registers.read(from.scalar), Type::dword);
  };
  const Value lane = names_lane ? ir.masked(scalar(plan.parameters[1]), kWaveSize - 1)
                                : ir.first_lane_of(t.registers.exec());
  const Value values =
      source.kind == SourceKind::vgpr ? t.registers.whole_vgpr(source.index) : scalar(source);
  t.crosses_lanes = true;
  if (instruction.op == isa::Op::v_writelane_b32) {
    const Value is_chosen = ir.expand(ir.make(Op::shift_left, Type::qword, {ir.qword(1), lane}));
    const unsigned index = plan.destination.index;
    t.registers.set_whole_vgpr(index, ir.select(is_chosen, values, t.registers.whole_vgpr(index)));
  } else {
    t.registers.write(ScalarDestination::of(instruction.dst, t.job.settings), ir.extract(values, lane));
  }
  return Outcome::done;
}

Outcome translate_swap(Translation& t, const VectorPlan& plan) {
  if (plan.parameters[0].kind != SourceKind::vgpr || plan.dpp) return Outcome::needs_step;
  const unsigned first = plan.destination.index, second = plan.parameters[0].index;
  const Value old_first = t.registers.vgpr(first);
  t.set_vgpr(first, t.registers.vgpr(second));
  t.set_vgpr(second, old_first);
  return Outcome::done;
}

}  // namespace

Outcome translate_vector(Translation& t, const isa::Instruction& instruction) {
  const StepSettings& settings = t.job.settings;
  const isa::Operation& operation = isa::operation(instruction.op);
  if (operation.matrix || is_meaningless(instruction)) return Outcome::needs_step;
  if (const auto halves = halves_of(instruction, settings)) {
    const std::array plans = {plan_vector((*halves)[0], settings), plan_vector((*halves)[1], settings)};
    if (!can_translate((*halves)[0], plans[0], t.mode) || !can_translate((*halves)[1], plans[1], t.mode))
      return Outcome::needs_step;
    VectorOperation low(t, (*halves)[0], plans[0]), high(t, (*halves)[1], plans[1]);
    low.write_results();
    high.write_results();
    return Outcome::done;
  }
  const VectorPlan plan = plan_vector(instruction, settings);
  if (operation.traits.scalar_dst || instruction.op == isa::Op::v_writelane_b32)
    return translate_single_lane(t, instruction, plan);
  if (instruction.op == isa::Op::v_swap_b32) return translate_swap(t, plan);
  if (!can_translate(instruction, plan, t.mode)) return Outcome::needs_step;
  VectorOperation(t, instruction, plan).write_results();
  return Outcome::done;
}

Outcome translate_lane_exchange(Translation& t, const isa::Instruction& instruction) {
  Builder& ir = t.ir;
  const bool swizzles = instruction.op == isa::Op::ds_swizzle_b32;
  const Value exec = t.registers.exec();
  const Value address = t.registers.vgpr(instruction.address.index);
  const Value offered = ir.select(
      ir.expand(exec), swizzles ? address : t.registers.vgpr(instruction.data[0].index), ir.dword(0));
  t.crosses_lanes = true;
  if (swizzles) {
    t.set_vgpr(instruction.dst.index,
               permuted(t, offered, swizzle_sources(instruction, t.job.settings.target)));
    return Outcome::done;
  }
  const Value offsets =
      ir.masked(ir.add_constant(address, instruction.offset), sizeof(Lanes) - sizeof(uint32_t));
  t.set_vgpr(instruction.dst.index, ir.make(Op::shuffle, Type::dword, {offered, offsets}, 0, true));
  return Outcome::done;
}

}  // namespace gcn::emu::jit
