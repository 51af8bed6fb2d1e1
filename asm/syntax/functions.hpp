// The functions of LLVM's expressions. They are built from operators, so their arguments may be defined
// later.
#pragma once

#include <span>
#include <string_view>

#include "asm/syntax/symbols.hpp"

namespace gcn::as {

// What some of them need to know of the chip.
struct FunctionFacts {
  unsigned sgprs_with_flat_scratch = 4;  // What is allocated beyond the numbered SGPRs.
  unsigned sgprs_with_xnack = 0;
  bool agprs_follow_vgprs = false;
};

bool is_function(std::string_view name);
// Throws SourceError for a wrong number of arguments.
Term call_function(std::string_view name, std::span<const Term> arguments, SymbolTable& symbols,
                   const FunctionFacts& facts);

}  // namespace gcn::as
