// Instructions as older releases of LLVM, or CLRX, wrote them, where the meaning is plain.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "asm/syntax/statement.hpp"
#include "asm/syntax/symbols.hpp"
#include "isa/codec/target.hpp"

namespace gcn::as {

// Its operands point into it, so it stays where it is.
struct Respelling {
  std::string mnemonic;
  std::vector<Operand> operands;
  std::vector<Operand> children;
  std::string name;
  std::string_view where;
  std::string advice;  // What is written today.
};

// For a statement that was refused. Null if it is no older spelling.
std::unique_ptr<Respelling> respell(const Statement& statement, const isa::Target& target,
                                    SymbolTable& symbols);

}  // namespace gcn::as
