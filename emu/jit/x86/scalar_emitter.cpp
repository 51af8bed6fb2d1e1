#include "emu/jit/x86/scalar_emitter.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <vector>

#include "emu/jit/frontend/recorded_operations.hpp"
#include "emu/semantics/scalar/operand.hpp"

namespace gcn::emu::jit {
namespace {

using asmjit::Operand;

/// rax, rcx, rdx, rsi, rdi, r8, r13 and r15.
constexpr uint32_t kFreeRegisters = 0b1010'0001'1100'0111;

bool is_temporary(const Operand& place) { return place.isReg() && (kFreeRegisters >> place.id() & 1) != 0; }

/// A term is an immediate, a field of the wave, or a register. Bools are 0 or 1.
class ScalarEmitter {
 public:
  ScalarEmitter(x86::Assembler& assembler, const Recording& recording, const ScalarCache& cache,
                const std::vector<Operand>& parameters)
      : a_(assembler), terms_(recording.terms), places_(parameters), uses_(terms_.size()) {
    places_.resize(terms_.size());
    if (recording.value) ++uses_[*recording.value];
    if (recording.flag) ++uses_[*recording.flag];
    for (size_t index = terms_.size(); index-- > 0;) {
      for (size_t k = 0; uses_[index] != 0 && k < terms_[index].operand_count; ++k)
        ++uses_[terms_[index].operands[k]];
    }
    for (size_t index = 0; index < parameters.size(); ++index) {
      if (uses_[index] != 0 && places_[index].isMem() && is_wide(terms_[index].kind))
        join_halves(index, cache);
    }
    for (size_t index = parameters.size(); index < terms_.size(); ++index) {
      if (uses_[index] != 0) compute(index);
    }
  }

  /// A register of the term's width that holds it.
  x86::Gp in_register(uint16_t term) {
    if (!places_[term].isReg()) places_[term] = copy_of(term);
    return places_[term].as<x86::Gp>();
  }

  /// The same, and not one of the cache's.
  x86::Gp result(uint16_t term) {
    if (!is_temporary(places_[term])) places_[term] = copy_of(term);
    return places_[term].as<x86::Gp>();
  }

  x86::Gp copy_of(const Operand& pair) { return apply(Inst::kIdMov, take_register(Kind::u64), pair); }

 private:
  void join_halves(size_t parameter, const ScalarCache& cache) {
    const auto first = static_cast<unsigned>(
        (places_[parameter].as<x86::Mem>().offset() - offsetof(Wave, sgpr)) / sizeof(uint32_t));
    if (!cache.is_in_halves(first)) return;
    const x86::Gp pair = apply(Inst::kIdMov, take_register(Kind::u32), cache.read(first + 1, 1)).r64();
    const x86::Gp low = apply(Inst::kIdMov, take_register(Kind::u32), cache.read(first, 1)).r64();
    a_.shl(pair, 32);
    places_[parameter] = apply(Inst::kIdOr, pair, low);
    free_ |= 1U << low.id();
  }

  x86::Gp take_register(Kind kind) {
    if (free_ == 0) throw std::logic_error("a scalar operation needs more registers than the host has");
    const auto id = static_cast<uint32_t>(std::countr_zero(free_));
    free_ &= free_ - 1;
    return is_wide(kind) ? x86::Gp(x86::gpq(id)) : x86::Gp(x86::gpd(id));
  }

  x86::Gp copy_of(uint16_t term) {
    const x86::Gp copy = take_register(terms_[term].kind);
    const bool is_byte = places_[term].isMem() && places_[term].as<x86::Mem>().size() == 1;
    a_.emit(is_byte ? Inst::kIdMovzx : Inst::kIdMov, copy, places_[term]);
    return copy;
  }

  /// A register that holds the term and may be overwritten.
  x86::Gp consume(uint16_t term) {
    if (uses_[term] != 1 || !is_temporary(places_[term])) return copy_of(term);
    return std::exchange(places_[term], Operand()).as<x86::Gp>();
  }

  /// The term as the second operand of a two-operand instruction.
  Operand source(uint16_t term) {
    const Operand& place = places_[term];
    const bool fits = place.isImm() ? !is_wide(terms_[term].kind) || place.as<asmjit::Imm>().isInt32()
                                    : terms_[term].kind != Kind::boolean;
    return fits ? place : Operand(in_register(term));
  }

  void compute(size_t index) {
    const Term& term = terms_[index];
    places_[index] =
        term.primitive == Primitive::constant ? Operand(immediate_of(term)) : Operand(emit(term));
    for (size_t k = 0; k < term.operand_count; ++k) {
      const uint16_t operand = term.operands[k];
      if (--uses_[operand] == 0 && is_temporary(places_[operand])) free_ |= 1U << places_[operand].id();
    }
  }

  static asmjit::Imm immediate_of(const Term& term) {
    return is_wide(term.kind) ? asmjit::Imm(term.constant) : asmjit::Imm(static_cast<int32_t>(term.constant));
  }

  x86::Gp emit(const Term& term) {
    const auto [first, second, third] = term.operands;
    const bool signed_operands = is_signed(terms_[first].kind);
    switch (term.primitive) {
      case Primitive::reinterpret: return consume(first);
      case Primitive::convert: return convert(term.kind, first);
      case Primitive::add: return combine(Inst::kIdAdd, first, second);
      case Primitive::subtract: return combine(Inst::kIdSub, first, second);
      case Primitive::bit_and: return combine(Inst::kIdAnd, first, second);
      case Primitive::bit_or: return combine(Inst::kIdOr, first, second);
      case Primitive::bit_xor: return combine(Inst::kIdXor, first, second);
      case Primitive::bit_not:
        return apply(Inst::kIdXor, consume(first), asmjit::Imm(term.kind == Kind::boolean ? 1 : -1));
      case Primitive::multiply: return apply(Inst::kIdImul, consume(first), in_register(second));
      case Primitive::multiply_wide: return multiply_wide(term.kind, first, second);
      case Primitive::population_count:
        return apply(Inst::kIdPopcnt, take_register(term.kind), in_register(first));
      case Primitive::leading_zeros:
        return apply(Inst::kIdLzcnt, take_register(term.kind), in_register(first));
      case Primitive::shift_left: return shift(Inst::kIdShl, Inst::kIdShlx, first, second);
      case Primitive::shift_right:
        return signed_operands ? shift(Inst::kIdSar, Inst::kIdSarx, first, second)
                               : shift(Inst::kIdShr, Inst::kIdShrx, first, second);
      case Primitive::less: return compare(signed_operands ? Inst::kIdSetl : Inst::kIdSetb, first, second);
      case Primitive::equal: return compare(Inst::kIdSete, first, second);
      case Primitive::min: return extreme(signed_operands ? Inst::kIdCmovg : Inst::kIdCmova, first, second);
      case Primitive::max: return extreme(signed_operands ? Inst::kIdCmovl : Inst::kIdCmovb, first, second);
      case Primitive::select: return select(first, second, third);
      default: throw std::logic_error("a scalar operation uses a primitive of the vector ALU");
    }
  }

  x86::Gp apply(asmjit::InstId instruction, const x86::Gp& result, const Operand& operand) {
    a_.emit(instruction, result, operand);
    return result;
  }

  x86::Gp combine(asmjit::InstId instruction, uint16_t first, uint16_t second) {
    const Operand operand = source(second);
    return apply(instruction, consume(first), operand);
  }

  x86::Gp convert(Kind to, uint16_t term) {
    const Kind from = terms_[term].kind;
    const x86::Gp value = consume(term);
    if (is_wide(to) == is_wide(from)) return value;
    if (is_wide(to) && is_signed(from)) return apply(Inst::kIdMovsxd, value.r64(), value.r32());
    a_.mov(value.r32(), value.r32());
    return is_wide(to) ? x86::Gp(value.r64()) : x86::Gp(value.r32());
  }

  x86::Gp multiply_wide(Kind kind, uint16_t first, uint16_t second) {
    const x86::Gp factor = convert(kind, second);
    const x86::Gp product = apply(Inst::kIdImul, convert(kind, first), factor);
    free_ |= 1U << factor.id();
    return product;
  }

  x86::Gp shift(asmjit::InstId by_constant, asmjit::InstId by_register, uint16_t value, uint16_t count) {
    const bool wide = is_wide(terms_[value].kind);
    if (places_[count].isImm()) {
      return apply(by_constant, consume(value),
                   asmjit::Imm(places_[count].as<asmjit::Imm>().value() & (wide ? 63 : 31)));
    }
    const x86::Gp distance = in_register(count);
    const x86::Gp result = consume(value);
    a_.emit(by_register, result, result, distance.cloneAs(result));
    return result;
  }

  x86::Gp compare(asmjit::InstId set, uint16_t first, uint16_t second) {
    const x86::Gp left = in_register(first);
    const Operand right = source(second);
    const x86::Gp result = take_register(Kind::boolean);
    a_.xor_(result, result);
    a_.emit(Inst::kIdCmp, left, right);
    a_.emit(set, result.r8());
    return result;
  }

  x86::Gp extreme(asmjit::InstId move_if, uint16_t first, uint16_t second) {
    const x86::Gp other = in_register(second);
    return apply(move_if, apply(Inst::kIdCmp, consume(first), other), other);
  }

  x86::Gp select(uint16_t condition, uint16_t if_true, uint16_t if_false) {
    const x86::Gp flag = in_register(condition);
    const x86::Gp chosen = in_register(if_true);
    const x86::Gp result = consume(if_false);
    a_.test(flag, flag);
    return apply(Inst::kIdCmovnz, result, chosen);
  }

  x86::Assembler& a_;
  const std::vector<Term>& terms_;
  std::vector<Operand> places_;
  std::vector<unsigned> uses_;
  uint32_t free_ = kFreeRegisters;
};

/// The sources, then the old destination or EXEC, then SCC.
std::vector<Operand> parameters_of(const isa::Instruction& instruction, const Recording& recording,
                                   const ScalarCache& cache, const StepSettings& settings) {
  std::vector<Operand> places;
  const auto add = [&](const isa::Operand& operand) {
    const bool wide = is_wide(recording.terms[places.size()].kind);
    const ScalarSource source = ScalarSource::of(operand, settings);
    if (source.kind != ScalarSource::Kind::constant) {
      places.push_back(cache.read(source.index, wide ? 2 : 1));
    } else {
      places.emplace_back(wide ? asmjit::Imm(source.constant)
                               : asmjit::Imm(static_cast<int32_t>(source.constant)));
    }
  };
  for (const isa::Operand& source : instruction.src) {
    if (source) add(source);
  }
  if (is_exec_operation(instruction.op)) places.push_back(cache.read(isa::kExec, 2));
  if (isa::operation(instruction.op).reads.dst) add(instruction.dst);
  if (places.size() < recording.parameter_count) places.push_back(cache.read(kScc, 1));
  return places;
}

}  // namespace

bool has_plain_scalar_operands(const isa::Instruction& instruction, const StepSettings& settings) {
  return std::all_of(instruction.src.begin(), instruction.src.end(), [&](const isa::Operand& source) {
    return source.is_vgpr() || (!source.is(isa::Special::lds_direct) &&
                                ScalarSource::of(source, settings).kind <= ScalarSource::Kind::pair);
  });
}

void emit_scalar(x86::Assembler& assembler, ScalarCache& cache, const isa::Instruction& instruction,
                 const Recording& recording, const StepSettings& settings) {
  ScalarEmitter emitter(assembler, recording, cache, parameters_of(instruction, recording, cache, settings));
  const x86::Gp value = recording.value ? emitter.result(*recording.value) : x86::Gp();
  const x86::Gp flag = recording.flag ? emitter.result(*recording.flag) : x86::Gp();
  const bool writes_exec = is_exec_operation(instruction.op);
  const x86::Gp saved =
      writes_exec && !saves_new_exec(instruction.op) ? emitter.copy_of(cache.read(isa::kExec, 2)) : value;
  if (recording.flag) cache.write(kScc, flag);
  if (recording.value) cache.write(instruction.dst.index, saved);
  if (writes_exec) cache.write(isa::kExec, value);
}

}  // namespace gcn::emu::jit
