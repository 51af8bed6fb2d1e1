#include "emu/jit/x86/body_emitter.hpp"

#include <algorithm>
#include <utility>

#include "emu/jit/x86/load_emitter.hpp"
#include "emu/jit/x86/octet_emitter.hpp"

namespace gcn::emu::jit {
namespace {

/// What AVX-512 calls an instruction, and the width of the elements that it can broadcast.
struct WideForm {
  asmjit::InstId instruction;
  unsigned element_bytes;
  bool gives_mask = false;
};

WideForm wide_form_of(asmjit::InstId instruction) {
  using enum Inst::Id;
  switch (instruction) {
    case kIdVpand: return {kIdVpandq, 8};
    case kIdVpandn: return {kIdVpandnq, 8};
    case kIdVpor: return {kIdVporq, 8};
    case kIdVpxor: return {kIdVpxorq, 8};
    case kIdVroundps: return {kIdVrndscaleps, 4};
    case kIdVroundpd: return {kIdVrndscalepd, 8};
    case kIdVpsubusw:
    case kIdVinserti64x4: return {instruction, 0};
    case kIdVcmpps:
    case kIdVpcmpud:
    case kIdVpcmpeqd:
    case kIdVpcmpgtd: return {instruction, 4, true};
    case kIdVcmppd:
    case kIdVpcmpuq:
    case kIdVpcmpeqq:
    case kIdVpcmpgtq:
      return {instruction, 8, true};
      // clang-format off
    case kIdVaddpd: case kIdVsubpd: case kIdVmulpd: case kIdVdivpd: case kIdVfmadd231pd: case kIdVpermq:
    case kIdVpaddq: case kIdVpsubq: case kIdVpsllvq: case kIdVpsrlvq: case kIdVpmuldq: case kIdVpmuludq:
      return {instruction, 8};
    // clang-format on
    default: return {instruction, 4};
  }
}

/// Float operations do not: the order of their operands chooses among NaNs.
bool commutes(asmjit::InstId instruction) {
  using enum Inst::Id;
  constexpr std::array kAll = {kIdVpaddd,  kIdVpaddq,   kIdVpand,   kIdVpor,     kIdVpxor,
                               kIdVpmulld, kIdVpmuludq, kIdVpmuldq, kIdVpcmpeqd, kIdVpminsd,
                               kIdVpminud, kIdVpmaxsd,  kIdVpmaxud};
  return std::ranges::count(kAll, instruction) != 0;
}

/// The truth table of vpternlog after two of its operands have changed places.
uint8_t with_operands_swapped(uint8_t table, unsigned first, unsigned second) {
  const unsigned both = 4U >> first | 4U >> second;
  unsigned swapped = 0;
  for (unsigned entry = 0; entry < 8; ++entry) {
    const bool differ = (entry & both) != 0 && (entry & both) != both;
    swapped |= (table >> (differ ? entry ^ both : entry) & 1U) << entry;
  }
  return static_cast<uint8_t>(swapped);
}

class BodyEmitter {
 public:
  BodyEmitter(x86::Assembler& assembler, ConstantPool& constants, const LaneProgram& program,
              const Schedule& actions, const BodySetting& setting)
      : a_(assembler),
        constants_(constants),
        program_(program),
        setting_(setting),
        avx512_(program.host().avx512),
        spare_(program.host().vector(avx512_ ? 31 : 14)),
        registers_(assembler, constants, program, actions, usable_registers(), setting.first_free_slot,
                   setting.first_lane),
        octets_(assembler, constants, std::span(kMaskRegisters).subspan(count_masks(actions)),
                setting.first_lane) {}

  void emit(const BodyAction& action) {
    registers_.begin(action);
    if (action.verb == BodyAction::Verb::compute) return compute(action.node);
    if (action.verb == BodyAction::Verb::drop) return registers_.release(action.node);
    const x86::Vec value = registers_.in_register(action.node);
    switch (action.verb) {
      case BodyAction::Verb::store: store(value, registers_.vgpr_chunk(action.target)); break;
      case BodyAction::Verb::collect: collect(value, kMaskRegisters[action.target]); break;
      case BodyAction::Verb::keep:
        a_.vmovaps(workspace_slot(action.target, kRepeatingBytes), value.ymm());
        break;
      default: guard(value); break;
    }
    registers_.release(action.node);
  }

 private:
  static size_t count_masks(const Schedule& actions) {
    return std::ranges::count(actions, BodyAction::Verb::collect, &BodyAction::verb);
  }

  uint32_t usable_registers() const {
    const bool needs_spare = !setting_.all_lanes || avx512_ || program_.has_loads();
    uint32_t all = needs_spare ? (1U << spare_.id()) - 1 : UINT16_MAX;
    if (setting_.first_lane && !setting_.all_lanes) all &= ~(1U << kInactiveBits.id());
    if (!program_.has_octets()) return all;
    return all & ~(avx512_ ? OctetEmitter::kSpareWithAvx512 : OctetEmitter::kSpareWithAvx2);
  }

  void compute(Value value) {
    using enum Node::Form;
    const uint64_t detail = program_[value].detail;
    switch (program_[value].form) {
      case octet_bases: return fetch_bases(value, detail);
      case exec_octets: return spread_bytes(value, scalar_register(isa::kExec, 2));
      case mask_octets: return spread_bytes(value, workspace_slot(detail, sizeof(LaneMask)));
      case workspace_dword: return spread_dword(value, workspace_field(detail, sizeof(uint32_t)));
      case strided_value:
        return octets_.emit(registers_.allocate(value), *reinterpret_cast<const StridedValue*>(detail));
      case octet_read:
        return octets_.emit(registers_.allocate(value), *reinterpret_cast<const OctetRead*>(detail));
      case lane_mask: return spread_mask(value, workspace_slot(detail, sizeof(LaneMask)));
      case lane_numbers: return number_lanes(registers_.allocate(value));
      case chunk_base: return spread_base(value);
      case window_load: return load_window(value);
      case interpreted_load: return load_by_interpreter(value);
      default: return compute_instruction(value);
    }
  }

  void spread_mask(Value value, const x86::Mem& bits) {
    if (setting_.first_lane) a_.mov(kMaskByte.r32(), *setting_.first_lane / 8);
    expand_mask(a_, registers_.allocate(value), bits);
  }

  void fetch_bases(Value value, uint64_t vgpr) {
    const x86::Vec to = registers_.allocate(value);
    a_.mov(x86::rax, known_strides_pointer());
    a_.vmovaps(to.ymm(), x86::ptr(x86::rax, known_bases_field(vgpr)));
  }

  void spread_bytes(Value value, const x86::Mem& bytes) {
    a_.vpmovsxbd(registers_.allocate(value).ymm(), bytes);
  }
  void spread_dword(Value value, const x86::Mem& dword) {
    a_.vpbroadcastd(registers_.allocate(value), dword);
  }

  void compute_instruction(Value value) {
    const Node& node = program_[value];
    const WideForm form = avx512_ ? wide_form_of(node.instruction) : WideForm{node.instruction, 0};
    switch (node.instruction) {
      case Inst::kIdVfmadd231ps:
      case Inst::kIdVfmadd231pd: return in_place(value, form, node.operands, std::nullopt);
      case Inst::kIdVpternlogq: return ternary(value);
      default: return out_of_place(value, form);
    }
  }

  void out_of_place(Value value, const WideForm& form) {
    const Node& node = program_[value];
    std::array<asmjit::Operand, 5> operands;
    size_t count = 1;
    std::array<Value, 3> inputs = node.operands;
    if (commutes(node.instruction) && !registers_.is_in_register(inputs[0])) std::swap(inputs[0], inputs[1]);
    for (const Value input : std::span(inputs).first(node.operand_count)) {
      const bool may_be_memory = count == 2 && node.instruction != Inst::kIdVinserti64x4;
      operands[count++] = may_be_memory ? registers_.anywhere(input, form.element_bytes)
                                        : asmjit::Operand(registers_.in_register(input));
    }
    for (const Value input : node.inputs()) registers_.release(input);
    const x86::Vec result = registers_.allocate(value);
    operands[0] = form.gives_mask ? asmjit::Operand(kTested) : asmjit::Operand(result);
    if (node.has_immediate) operands[count++] = asmjit::Imm(node.detail);

    const auto halve = [this](asmjit::Operand& whole) { whole = program_.host().half_vector(whole.id()); };
    if (node.instruction == Inst::kIdVcvtps2pd || node.instruction == Inst::kIdVcvtdq2pd) halve(operands[1]);
    if (node.instruction == Inst::kIdVcvtpd2ps || node.instruction == Inst::kIdVcvttpd2dq) halve(operands[0]);
    if (node.instruction == Inst::kIdVinserti64x4) halve(operands[2]);
    a_.emitOpArray(form.instruction, operands.data(), count);
    if (form.gives_mask)
      a_.emit(form.element_bytes == 4 ? Inst::kIdVpmovm2d : Inst::kIdVpmovm2q, result, kTested);
  }

  /// For an instruction that overwrites its first operand.
  void in_place(Value value, const WideForm& form, std::array<Value, 3> inputs,
                std::optional<uint8_t> immediate) {
    const x86::Vec second = registers_.in_register(inputs[1]);
    const asmjit::Operand third = registers_.anywhere(inputs[2], form.element_bytes);
    const std::array<asmjit::Operand, 4> operands = {registers_.overwrite(inputs[0], value), second, third,
                                                     asmjit::Imm(immediate.value_or(0))};
    a_.emitOpArray(form.instruction, operands.data(), immediate ? 4 : 3);
    registers_.release(inputs[1]);
    registers_.release(inputs[2]);
  }

  void ternary(Value value) {
    std::array<Value, 3> inputs = program_[value].operands;
    auto table = static_cast<uint8_t>(program_[value].detail);
    for (unsigned other = 1; other < 3 && !registers_.dies_in_register(inputs[0]); ++other) {
      if (!registers_.dies_in_register(inputs[other])) continue;
      std::swap(inputs[0], inputs[other]);
      table = with_operands_swapped(table, 0, other);
    }
    in_place(value, {Inst::kIdVpternlogq, 8}, inputs, table);
  }

  /// The registers of the node's operands, and then its own, which may be one of them.
  std::array<x86::Vec, 3> registers_for(Value value) {
    std::array<x86::Vec, 3> all;
    auto next = all.begin();
    for (const Value input : program_[value].inputs()) *next++ = registers_.in_register(input);
    for (const Value input : program_[value].inputs()) registers_.release(input);
    all.back() = registers_.allocate(value);
    return all;
  }

  void spread_base(Value value) {
    const std::array<x86::Vec, 3> all = registers_for(value);
    if (setting_.all_lanes) {
      a_.vpbroadcastd(all.back(), all[0].xmm());
      return;
    }
    a_.shrx(x86::rax, scalar_register(isa::kExec, 2), kFirstLane);
    a_.tzcnt(x86::eax, x86::eax);
    a_.vmovd(spare_.xmm(), x86::eax);
    a_.vpbroadcastd(spare_, spare_.xmm());
    a_.vpermd(all.back(), spare_, all[0]);
  }

  void load_window(Value value) {
    const auto [base, index, result] = registers_for(value);
    emit_window_load(a_, constants_, *reinterpret_cast<const FusedLoad::Dword*>(program_[value].detail),
                     {result, base, index, spare_, setting_.all_lanes}, setting_.general_body);
  }

  void load_by_interpreter(Value value) {
    const std::array<x86::Vec, 3> all = registers_for(value);
    const x86::Mem exchange = workspace_field(offsetof(Workspace, exchange), program_.host().bytes());
    a_.vmovaps(exchange, all[0]);
    a_.vmovaps(exchange.cloneAdjusted(sizeof(Workspace::Slot)), all[1]);
    a_.mov(x86::rax, program_[value].detail);
    a_.call(workspace_field(offsetof(Workspace, call_interpreter), sizeof(void*)));
    a_.vmovaps(all.back(), exchange);
  }

  void number_lanes(const x86::Vec& to) {
    if (setting_.first_lane) a_.mov(kFirstLane.r32(), *setting_.first_lane);
    a_.vmovd(to.xmm(), kFirstLane.r32());
    a_.vpbroadcastd(to, to.xmm());
    x86::Mem strides = constants_.of({0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15});
    strides.setSize(program_.host().bytes());
    a_.vpaddd(to, to, strides);
  }

  // A blend and a whole store, since a masked store keeps the next load waiting.
  void store(const x86::Vec& value, const x86::Mem& to) {
    if (!setting_.all_lanes && avx512_) {
      a_.k(kInactiveLanes).vblendmps(spare_, value, to);
    } else if (!setting_.all_lanes && setting_.first_lane) {
      a_.vblendvps(spare_, value, to, kInactiveSigns);
    } else if (!setting_.all_lanes) {
      a_.vmovaps(spare_, to);
      a_.vblendvps(spare_, spare_, value, kActiveLanes);
    }
    a_.vmovaps(to, setting_.all_lanes ? value : spare_);
  }

  void collect(const x86::Vec& value, const x86::Gpq& mask) {
    if (avx512_) {
      a_.vpmovd2m(kTested, value);
      a_.kmovw(x86::eax, kTested);
    } else {
      a_.vmovmskps(x86::eax, value);
    }
    if (!setting_.first_lane) a_.shlx(x86::rax, x86::rax, kFirstLane);
    if (setting_.first_lane.value_or(0) != 0) a_.shl(x86::rax, *setting_.first_lane);
    a_.or_(mask, x86::rax);
  }

  void guard(const x86::Vec& is_usual) {
    if (avx512_) {
      a_.vpmovd2m(kTested, is_usual);
      a_.kortestw(kTested, setting_.all_lanes ? kTested : kInactiveLanes);
    } else if (setting_.all_lanes) {
      a_.vtestps(is_usual, constants_.repeating(UINT64_MAX));
    } else {
      a_.vtestps(is_usual, kActiveLanes);
    }
    a_.jnc(setting_.general_body);
  }

  x86::Assembler& a_;
  ConstantPool& constants_;
  const LaneProgram& program_;
  const BodySetting& setting_;
  bool avx512_;
  x86::Vec spare_;
  RegisterAllocator registers_;
  OctetEmitter octets_;
};

}  // namespace

void expand_mask(x86::Assembler& a, const x86::Vec& to, x86::Mem bits) {
  bits.setIndex(kMaskByte);
  bits.setSize(to.isZmm() ? 2 : 1);
  if (to.isZmm()) {
    a.kmovw(kTested, bits);
    a.vpmovm2d(to, kTested);
    return;
  }
  a.movzx(x86::eax, bits);
  a.vpmovsxbd(to, x86::qword_ptr(kWorkspaceRegister, x86::rax, 3, offsetof(Workspace, lane_bytes)));
}

void emit_body(x86::Assembler& assembler, ConstantPool& constants, const LaneProgram& program,
               const Schedule& actions, const BodySetting& setting) {
  BodyEmitter emitter(assembler, constants, program, actions, setting);
  for (const BodyAction& action : actions) emitter.emit(action);
}

}  // namespace gcn::emu::jit
