// The command `matrix`.
#include <algorithm>
#include <array>
#include <cstdlib>

#include "emu/debug/error.hpp"
#include "emu/debug/session/registers.hpp"
#include "emu/debug/terminal/commands.hpp"
#include "emu/exec/predecoder.hpp"
#include "emu/semantics/matrix/layout.hpp"
#include "emu/semantics/wide_operand.hpp"
#include "isa/support/text.hpp"

namespace gcn::debug {
namespace {

/// A, B, C or D of one instruction.
struct MatrixOperand {
  uint64_t address = 0;
  isa::Instruction instruction;
  char letter = 'D';

  const isa::Matrix& matrix() const { return isa::operation(instruction.op).matrix; }
  bool is_factor() const { return letter <= 'B'; }
  isa::Slot slot() const {
    if (is_factor()) return letter == 'A' ? isa::Slot::src0 : isa::Slot::src1;
    return letter == 'C' && !matrix().sparse ? isa::Slot::src2 : isa::Slot::dst;
  }
  unsigned rows() const { return letter == 'B' ? matrix().depth : matrix().size; }
  unsigned columns() const {
    return letter == 'A' ? matrix().depth / (matrix().sparse ? 2 : 1) : matrix().size;
  }

  bool uses(uint64_t vector_register) const {
    const isa::Operand& operand = instruction[slot()];
    return operand.is_vgpr() && vector_register - operand.index < operand.dwords;
  }

  emu::ElementPlace place(unsigned block, unsigned row, unsigned column) const {
    if (!is_factor()) return emu::place_of_result(matrix(), block, row, column);
    if (letter == 'B') std::swap(row, column);
    return emu::place_of_factor(instruction, slot(), block, row, column);
  }

  emu::ElementType type(const isa::Target& target) const {
    using Shown = emu::ElementType;
    const bool is_ocp = target.alu.fp8 == isa::Fp8Kind::ocp;
    if (!is_factor() && matrix().a != isa::Element::f64)
      return matrix().a == isa::Element::i8 ? Shown::i32 : Shown::f32;
    switch (is_factor() ? element_of(instruction, slot()) : isa::Element::f64) {
      case isa::Element::fp8: return is_ocp ? Shown::e4m3 : Shown::e4m3fnuz;
      case isa::Element::bf8: return is_ocp ? Shown::e5m2 : Shown::e5m2fnuz;
      case isa::Element::fp6: return Shown::fp6;
      case isa::Element::bf6: return Shown::bf6;
      case isa::Element::fp4: return Shown::fp4;
      case isa::Element::i8: return Shown::i8;
      case isa::Element::f16: return Shown::f16;
      case isa::Element::bf16: return Shown::bf16;
      case isa::Element::f64: return Shown::f64;
      default: return Shown::f32;
    }
  }
};

/// Those of the wave's function, the nearest first.
std::vector<MatrixOperand> matrix_operands_near(const Context& context) {
  const Debuggee& debuggee = context.debuggee();
  const emu::Module& module = debuggee.launch().module();
  const uint64_t pc = debuggee.pc_of(context.session.view().wave);
  std::vector<MatrixOperand> operands;
  for (const CodeLine& line : debuggee.disassemble(context.symbols().code_around(pc))) {
    const std::optional<isa::Instruction> instruction = module.instruction_at(module.to_guest(line.address));
    if (!instruction || !isa::operation(instruction->op).matrix) continue;
    for (const char letter : {'D', 'A', 'B', 'C'}) operands.push_back({line.address, *instruction, letter});
  }
  std::ranges::stable_sort(operands, {}, [pc](const MatrixOperand& each) {
    return std::abs(static_cast<int64_t>(each.address - pc));
  });
  return operands;
}

MatrixOperand choose_matrix_operand(const Context& context, std::string_view text) {
  TypeTable types;
  const std::optional<Value> named = find_register(text.substr(text.starts_with('$') ? 1 : 0), types);
  const bool is_vector = named && named->location->space == Space::vgpr;
  const bool is_letter =
      text.size() == 1 && std::string_view("abcd").find(to_lower(text)) != std::string_view::npos;
  if (!is_letter && !is_vector) throw Error("usage: matrix A|B|C|D|REGISTER, as in 'matrix a[0:15]'");
  for (const MatrixOperand& operand : matrix_operands_near(context)) {
    if (is_letter ? equals_ignoring_case(text, {&operand.letter, 1})
                  : operand.uses(named->location->address / 4))
      return operand;
  }
  throw Error("no matrix instruction of this function uses {}", text);
}

/// The first row numbers the columns.
void show_numbered_rows(Context& context, const std::vector<std::string>& cells, size_t columns) {
  size_t width = std::to_string(columns - 1).size();
  for (const std::string& cell : cells) width = std::max(width, cell.size());
  std::string line(5, ' ');
  for (size_t column = 0; column < columns; ++column) line += fmt::format(" {:>{}}", column, width);
  context.say("{}", line);
  for (size_t row = 0; row < cells.size() / columns; ++row) {
    line = fmt::format("{:>4}:", row);
    for (size_t column = 0; column < columns; ++column)
      line += fmt::format(" {:>{}}", cells[row * columns + column], width);
    context.say("{}", line);
  }
}

}  // namespace

void print_matrix(Context& context, const Request& request) {
  const MatrixOperand operand = choose_matrix_operand(context, request.text);
  const Debuggee& debuggee = context.debuggee();
  const emu::ElementType type = operand.type(debuggee.dispatch().target);
  const emu::WideSource source(operand.instruction[operand.slot()],
                               emu::step_settings_of(debuggee.dispatch()));
  const emu::Wave& wave = context.session.view().wave;
  context.say("{}, {} by {} of {}{}, for {:#x}: {}", operand.letter, operand.rows(), operand.columns(),
              name_of(type),
              operand.letter == 'A' && operand.matrix().sparse ? " (the two stored of each four)" : "",
              operand.address, debuggee.disassemble({operand.address, operand.address + 1}).at(0).text);
  for (unsigned block = 0; block < operand.matrix().blocks; ++block) {
    if (operand.matrix().blocks > 1) context.say("Block {}", block);
    std::vector<std::string> cells;
    for (unsigned cell = 0; cell < operand.rows() * operand.columns(); ++cell) {
      const auto [lane, element] = operand.place(block, cell / operand.columns(), cell % operand.columns());
      const unsigned position = source.is_vector() ? element * bits_of(type) : 0;
      cells.push_back(emu::Element{type, source.bits(wave, lane, position, bits_of(type))}.text());
    }
    show_numbered_rows(context, cells, operand.columns());
  }
}

}  // namespace gcn::debug
