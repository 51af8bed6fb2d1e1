#include "emu/jit/chunk_body.hpp"

#include <algorithm>
#include <utility>

#include "emu/jit/load_emitter.hpp"
#include "emu/jit/row_emitter.hpp"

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

/// Not so float operations, where the order chooses among NaNs.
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
  for (unsigned row = 0; row < 8; ++row) {
    const bool differ = (row & both) != 0 && (row & both) != both;
    swapped |= (table >> (differ ? row ^ both : row) & 1U) << row;
  }
  return static_cast<uint8_t>(swapped);
}

class BodyEmitter {
 public:
  BodyEmitter(x86::Assembler& assembler, ConstantPool& constants, const ChunkProgram& program,
              const ChunkSchedule& actions, const BodySetting& setting)
      : a_(assembler),
        constants_(constants),
        program_(program),
        setting_(setting),
        avx512_(program.host().avx512),
        spare_(program.host().vector(avx512_ ? 31 : 14)),
        registers_(assembler, constants, program, actions, usable_registers(), setting.first_free_slot,
                   setting.first_lane),
        rows_(assembler, constants, std::span(kMaskRegisters).subspan(count_masks(actions)),
              setting.first_lane) {}

  void emit(const ChunkAction& action) {
    registers_.begin(action);
    if (action.verb == ChunkAction::Verb::compute) return compute(action.node);
    if (action.verb == ChunkAction::Verb::drop) return registers_.release(action.node);
    const x86::Vec value = registers_.in_register(action.node);
    switch (action.verb) {
      case ChunkAction::Verb::store: store(value, registers_.vgpr_chunk(action.target)); break;
      case ChunkAction::Verb::collect: collect(value, kMaskRegisters[action.target]); break;
      case ChunkAction::Verb::keep:
        a_.vmovaps(frame_slot(action.target, kRepeatingBytes), value.ymm());
        break;
      default: guard(value); break;
    }
    registers_.release(action.node);
  }

 private:
  static size_t count_masks(const ChunkSchedule& actions) {
    return std::ranges::count(actions, ChunkAction::Verb::collect, &ChunkAction::verb);
  }

  uint32_t usable_registers() const {
    const bool needs_spare = !setting_.all_lanes || avx512_ || program_.has_loads();
    uint32_t all = needs_spare ? (1U << spare_.id()) - 1 : UINT16_MAX;
    if (setting_.first_lane && !setting_.all_lanes) all &= ~(1U << kInactiveBits.id());
    if (!program_.has_rows()) return all;
    return all & ~(avx512_ ? RowEmitter::kSpareWithAvx512 : RowEmitter::kSpareWithAvx2);
  }

  void compute(Chunk chunk) {
    using enum ChunkNode::Form;
    const uint64_t detail = program_[chunk].detail;
    switch (program_[chunk].form) {
      case leads: return fetch_leads(chunk, detail);
      case exec_rows: return spread_bytes(chunk, scalar_register(isa::kExec, 2));
      case mask_rows: return spread_bytes(chunk, frame_slot(detail, sizeof(LaneMask)));
      case frame_dword: return spread_dword(chunk, frame_field(detail, sizeof(uint32_t)));
      case row_value:
        return rows_.emit(registers_.allocate(chunk), *reinterpret_cast<const RowValue*>(detail));
      case row_read: return rows_.emit(registers_.allocate(chunk), *reinterpret_cast<const RowRead*>(detail));
      case lane_mask: return spread_mask(chunk, frame_slot(detail, sizeof(LaneMask)));
      case lane_numbers: return number_lanes(registers_.allocate(chunk));
      case lead: return spread_lead(chunk);
      case window_load: return load_window(chunk);
      case interpreted_load: return load_by_interpreter(chunk);
      default: return compute_instruction(chunk);
    }
  }

  void spread_mask(Chunk chunk, const x86::Mem& bits) {
    if (setting_.first_lane) a_.mov(kMaskByte.r32(), *setting_.first_lane / 8);
    expand_mask(a_, registers_.allocate(chunk), bits);
  }

  void fetch_leads(Chunk chunk, uint64_t vgpr) {
    const x86::Vec to = registers_.allocate(chunk);
    a_.mov(x86::rax, known_rows_pointer());
    a_.vmovaps(to.ymm(), x86::ptr(x86::rax, known_leads_field(vgpr)));
  }

  void spread_bytes(Chunk chunk, const x86::Mem& bytes) {
    a_.vpmovsxbd(registers_.allocate(chunk).ymm(), bytes);
  }
  void spread_dword(Chunk chunk, const x86::Mem& dword) {
    a_.vpbroadcastd(registers_.allocate(chunk), dword);
  }

  void compute_instruction(Chunk chunk) {
    const ChunkNode& node = program_[chunk];
    const WideForm form = avx512_ ? wide_form_of(node.instruction) : WideForm{node.instruction, 0};
    switch (node.instruction) {
      case Inst::kIdVfmadd231ps:
      case Inst::kIdVfmadd231pd: return in_place(chunk, form, node.operands, std::nullopt);
      case Inst::kIdVpternlogq: return ternary(chunk);
      default: return out_of_place(chunk, form);
    }
  }

  void out_of_place(Chunk chunk, const WideForm& form) {
    const ChunkNode& node = program_[chunk];
    std::array<asmjit::Operand, 5> operands;
    size_t count = 1;
    std::array<Chunk, 3> inputs = node.operands;
    if (commutes(node.instruction) && !registers_.is_in_register(inputs[0])) std::swap(inputs[0], inputs[1]);
    for (const Chunk input : std::span(inputs).first(node.operand_count)) {
      const bool may_be_memory = count == 2 && node.instruction != Inst::kIdVinserti64x4;
      operands[count++] = may_be_memory ? registers_.anywhere(input, form.element_bytes)
                                        : asmjit::Operand(registers_.in_register(input));
    }
    for (const Chunk input : node.inputs()) registers_.release(input);
    const x86::Vec result = registers_.allocate(chunk);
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
  void in_place(Chunk chunk, const WideForm& form, std::array<Chunk, 3> inputs,
                std::optional<uint8_t> immediate) {
    const x86::Vec second = registers_.in_register(inputs[1]);
    const asmjit::Operand third = registers_.anywhere(inputs[2], form.element_bytes);
    const std::array<asmjit::Operand, 4> operands = {registers_.overwrite(inputs[0], chunk), second, third,
                                                     asmjit::Imm(immediate.value_or(0))};
    a_.emitOpArray(form.instruction, operands.data(), immediate ? 4 : 3);
    registers_.release(inputs[1]);
    registers_.release(inputs[2]);
  }

  void ternary(Chunk chunk) {
    std::array<Chunk, 3> inputs = program_[chunk].operands;
    auto table = static_cast<uint8_t>(program_[chunk].detail);
    for (unsigned other = 1; other < 3 && !registers_.dies_in_register(inputs[0]); ++other) {
      if (!registers_.dies_in_register(inputs[other])) continue;
      std::swap(inputs[0], inputs[other]);
      table = with_operands_swapped(table, 0, other);
    }
    in_place(chunk, {Inst::kIdVpternlogq, 8}, inputs, table);
  }

  /// The registers of the node's operands, and then its own, which may be one of them.
  std::array<x86::Vec, 3> registers_for(Chunk chunk) {
    std::array<x86::Vec, 3> all;
    auto next = all.begin();
    for (const Chunk input : program_[chunk].inputs()) *next++ = registers_.in_register(input);
    for (const Chunk input : program_[chunk].inputs()) registers_.release(input);
    all.back() = registers_.allocate(chunk);
    return all;
  }

  void spread_lead(Chunk chunk) {
    const std::array<x86::Vec, 3> all = registers_for(chunk);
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

  void load_window(Chunk chunk) {
    const auto [lead, index, result] = registers_for(chunk);
    emit_window_load(a_, constants_, *reinterpret_cast<const FusedLoad::Dword*>(program_[chunk].detail),
                     {result, lead, index, spare_, setting_.all_lanes}, setting_.general_body);
  }

  void load_by_interpreter(Chunk chunk) {
    const std::array<x86::Vec, 3> all = registers_for(chunk);
    const x86::Mem exchange = frame_field(offsetof(Frame, exchange), program_.host().bytes());
    a_.vmovaps(exchange, all[0]);
    a_.vmovaps(exchange.cloneAdjusted(sizeof(Frame::Slot)), all[1]);
    a_.mov(x86::rax, program_[chunk].detail);
    a_.call(frame_field(offsetof(Frame, call_interpreter), sizeof(void*)));
    a_.vmovaps(all.back(), exchange);
  }

  void number_lanes(const x86::Vec& to) {
    if (setting_.first_lane) a_.mov(kFirstLane.r32(), *setting_.first_lane);
    a_.vmovd(to.xmm(), kFirstLane.r32());
    a_.vpbroadcastd(to, to.xmm());
    x86::Mem steps = constants_.of({0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15});
    steps.setSize(program_.host().bytes());
    a_.vpaddd(to, to, steps);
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
  const ChunkProgram& program_;
  const BodySetting& setting_;
  bool avx512_;
  x86::Vec spare_;
  ChunkRegisters registers_;
  RowEmitter rows_;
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
  a.vpmovsxbd(to, x86::qword_ptr(kFrameRegister, x86::rax, 3, offsetof(Frame, lane_bytes)));
}

void emit_chunk_body(x86::Assembler& assembler, ConstantPool& constants, const ChunkProgram& program,
                     const ChunkSchedule& actions, const BodySetting& setting) {
  BodyEmitter emitter(assembler, constants, program, actions, setting);
  for (const ChunkAction& action : actions) emitter.emit(action);
}

}  // namespace gcn::emu::jit
