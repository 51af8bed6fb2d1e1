#include "emu/jit/x86/vector_instructions.hpp"

#include <algorithm>
#include <utility>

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
    case kIdVpermd:
    case kIdVpermilps:
    case kIdVpshufb:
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
    case kIdVpunpcklqdq: case kIdVpunpckhqdq:
      return {instruction, 8};
    // clang-format on
    default: return {instruction, 4};
  }
}

/// Float operations do not: the order of their operands chooses among NaNs.
bool commutes(asmjit::InstId instruction) {
  using enum Inst::Id;
  switch (instruction) {
      // clang-format off
    case kIdVpaddd: case kIdVpaddq: case kIdVpand: case kIdVpor: case kIdVpxor: case kIdVpmulld: case kIdVpmuludq:
    case kIdVpmuldq: case kIdVpcmpeqd: case kIdVpminsd: case kIdVpminud: case kIdVpmaxsd: case kIdVpmaxud:
      return true;
    // clang-format on
    default: return false;
  }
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

class InstructionEmitter {
 public:
  InstructionEmitter(x86::Assembler& assembler, const VectorProgram& program, VectorRegisters& registers)
      : a_(assembler), program_(program), registers_(registers) {}

  void compute_instruction(Vector value) {
    const VectorNode& node = program_[value];
    const std::optional<size_t> masking = masking_operand(program_, value);
    if (masking && program_[node.operands[*masking]].mask_register != 0) return under_mask(value, *masking);
    const WideForm form =
        program_.host().avx512 ? wide_form_of(node.instruction) : WideForm{node.instruction, 0};
    switch (node.instruction) {
      case Inst::kIdVfmadd231ps:
      case Inst::kIdVfmadd231pd: return in_place(value, form, node.operands, std::nullopt);
      case Inst::kIdVpternlogq: return ternary(value);
      default: return out_of_place(value, form);
    }
  }

 private:
  void out_of_place(Vector value, const WideForm& form) {
    const VectorNode& node = program_[value];
    std::array<asmjit::Operand, 5> operands;
    size_t count = 1;
    const bool inserts =
        node.instruction == Inst::kIdVinserti64x4 || node.instruction == Inst::kIdVinserti128;
    std::array<Vector, 3> inputs = node.operands;
    if (commutes(node.instruction) && !registers_.is_in_register(inputs[0])) std::swap(inputs[0], inputs[1]);
    for (const Vector input : std::span(inputs).first(node.operand_count)) {
      const bool may_be_memory = count == 2 && !inserts;
      operands[count++] = may_be_memory ? registers_.anywhere(input, form.element_bytes)
                                        : asmjit::Operand(registers_.in_register(input));
    }
    for (const Vector input : node.inputs()) registers_.release(input);
    const bool stays_mask = node.mask_register != 0;
    const x86::Vec result = stays_mask ? x86::Vec() : registers_.allocate(value);
    operands[0] = form.gives_mask ? asmjit::Operand(stays_mask ? x86::k(node.mask_register) : kTested)
                                  : asmjit::Operand(result);
    if (node.has_immediate) operands[count++] = asmjit::Imm(node.detail);

    const auto halve = [this](asmjit::Operand& whole) { whole = program_.host().half_vector(whole.id()); };
    if (node.instruction == Inst::kIdVcvtps2pd || node.instruction == Inst::kIdVcvtdq2pd) halve(operands[1]);
    if (node.instruction == Inst::kIdVcvtpd2ps || node.instruction == Inst::kIdVcvttpd2dq) halve(operands[0]);
    if (node.instruction == Inst::kIdVextracti128) halve(operands[0]);
    if (inserts) halve(operands[2]);
    a_.emitOpArray(form.instruction, operands.data(), count);
    if (form.gives_mask && !stays_mask)
      a_.emit(form.element_bytes == 4 ? Inst::kIdVpmovm2d : Inst::kIdVpmovm2q, result, kTested);
  }

  void under_mask(Vector value, size_t masking) {
    const VectorNode& node = program_[value];
    const x86::KReg mask = x86::k(program_[node.operands[masking]].mask_register);
    if (node.instruction == Inst::kIdVpandn) {
      const x86::Vec result = registers_.overwrite(node.operands[1], value);
      a_.k(mask).vpxord(result, result, result);
      return;
    }
    const bool selects = node.instruction == Inst::kIdVpternlogq;
    const x86::Vec first = registers_.in_register(node.operands[selects ? 2 : 1 - masking]);
    const asmjit::Operand if_true =
        selects ? registers_.anywhere(node.operands[1], 4) : asmjit::Operand(first);
    for (const Vector input : node.inputs()) registers_.release(input);
    const x86::Vec result = registers_.allocate(value);
    selects ? a_.k(mask).emit(Inst::kIdVpblendmd, result, first, if_true)
            : a_.k(mask).z().vmovaps(result, first);
  }

  /// For an instruction that overwrites its first operand.
  void in_place(Vector value, const WideForm& form, std::array<Vector, 3> inputs,
                std::optional<uint8_t> immediate) {
    const x86::Vec second = registers_.in_register(inputs[1]);
    const asmjit::Operand third = registers_.anywhere(inputs[2], form.element_bytes);
    const std::array<asmjit::Operand, 4> operands = {registers_.overwrite(inputs[0], value), second, third,
                                                     asmjit::Imm(immediate.value_or(0))};
    a_.emitOpArray(form.instruction, operands.data(), immediate ? 4 : 3);
    registers_.release(inputs[1]);
    registers_.release(inputs[2]);
  }

  void ternary(Vector value) {
    std::array<Vector, 3> inputs = program_[value].operands;
    auto table = static_cast<uint8_t>(program_[value].detail);
    for (unsigned other = 1; other < 3 && !registers_.dies_in_register(inputs[0]); ++other) {
      if (!registers_.dies_in_register(inputs[other])) continue;
      std::swap(inputs[0], inputs[other]);
      table = with_operands_swapped(table, 0, other);
    }
    in_place(value, {Inst::kIdVpternlogq, 8}, inputs, table);
  }

  x86::Assembler& a_;
  const VectorProgram& program_;
  VectorRegisters& registers_;
};

}  // namespace

bool begins_as_mask_register(const VectorNode& node) {
  const WideForm form = wide_form_of(node.instruction);
  return node.form == VectorNode::Form::lane_mask || (form.gives_mask && form.element_bytes == 4);
}

std::optional<size_t> masking_operand(const VectorProgram& program, Vector value) {
  const VectorNode& node = program[value];
  if (node.instruction == Inst::kIdVpand) return begins_as_mask_register(program[node.operands[0]]) ? 0 : 1;
  const bool selects = node.instruction == Inst::kIdVpternlogq && node.detail == kSecondIfFirstElseThird;
  return selects || node.instruction == Inst::kIdVpandn ? std::optional(0) : std::nullopt;
}

void emit_instruction(x86::Assembler& assembler, const VectorProgram& program, VectorRegisters& registers,
                      Vector value) {
  InstructionEmitter(assembler, program, registers).compute_instruction(value);
}

}  // namespace gcn::emu::jit
