#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "asm/syntax/statement.hpp"
#include "isa/codec/instruction.hpp"
#include "isa/codec/target.hpp"
#include "isa/support/diagnostic.hpp"

namespace gcn::as {

// Where the value of a symbolic operand goes once it is known. The field is left zero.
enum class OperandFixup : uint8_t {
  none,
  literal,  // The instruction's last dword.
  branch,   // The low half of its first dword: dwords from the next instruction.
};

struct EncodedInstruction {
  std::array<uint32_t, isa::kMostInstructionWords> words;
  uint8_t word_count;
  OperandFixup fixup;
  const Operand* unresolved;  // The symbolic operand, if there is a fixup.
};

struct MatchMessage {
  Severity severity;
  std::string_view where;  // An Operand::text or Statement::mnemonic_text.
  std::string text;        // A note belongs to the message before it.
};

// Finds the form that fits the statement and encodes it. Returns false after adding an error to
// `messages`; warnings may come with success.
bool match_instruction(const Statement& statement, const isa::Target& target, EncodedInstruction& encoded,
                       std::vector<MatchMessage>& messages);

}  // namespace gcn::as
