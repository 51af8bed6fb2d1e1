// Where gcnas and llvm-mc may disagree.
#pragma once

#include <string>

#include "tests/isa/codec/verdicts.hpp"

namespace gcn::test {

// The bytes, or else the error.
std::string outcome_of(const Verdict& verdict);

// Whether it is one of the differences that docs/assembler.md lists.
bool is_documented(const std::string& line, const Verdict& ours, const Verdict& theirs);

}  // namespace gcn::test
