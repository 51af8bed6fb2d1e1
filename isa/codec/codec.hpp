// Between machine code, Instruction and text.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "isa/codec/instruction.hpp"
#include "isa/codec/target.hpp"

namespace gcn::isa {

struct Variant;

// What an instruction that begins with `word` is, whatever its operands. Null if the target has no such one.
const Variant* find_variant(const Target& target, uint32_t word);

// The instruction that `words` begin with. Nothing if the target has no such operation or operand, or
// if the words end too soon. Like the hardware, it ignores bits that the operation has no use for.
std::optional<Instruction> decode(const Target& target, std::span<const uint32_t> words);

// A literal is always the second word. Only v_mfma_scale_* has more than two.
struct MachineCode {
  std::array<uint32_t, kMostInstructionWords> storage{};
  uint8_t count = 0;

  std::span<const uint32_t> words() const { return {storage.data(), count}; }
};

MachineCode encode(const Target& target, const Instruction& instruction);

// Whether the printed text of `instruction`, which was decoded from the start of `words`, assembles to
// the same words. It does not if stray bits are set, if a rule such as the constant bus limit is broken,
// or if a literal has the value of an inline constant and no symbolic text stands in for it.
bool reassembles(const Target& target, const Instruction& instruction, std::span<const uint32_t> words,
                 bool symbolic_literal = false);

// Text to print in place of a number, where not empty.
struct Symbolic {
  std::string_view branch_target;
  std::string_view literal;
};

// Appends the instruction in LLVM's syntax, with no indentation or line end.
void print(const Target& target, const Instruction& instruction, std::string& out,
           const Symbolic& symbolic = {});
std::string to_string(const Target& target, const Instruction& instruction);

}  // namespace gcn::isa
