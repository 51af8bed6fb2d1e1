// Gives many one-line programs to gcnas or llvm-mc in one run, and tells what became of each.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "isa/codec/target.hpp"

namespace gcn::test {

struct Verdict {
  std::string error;  // Empty if the line was accepted.
  std::string warning;
  std::string text;      // The instruction as the assembler prints it.
  std::string encoding;  // "0xfe,0x02,0x00,0x7e", with A for the bytes of a fixup.
};

std::vector<Verdict> gcnas_verdicts(const isa::Target& target, const std::vector<std::string>& lines);
std::vector<Verdict> llvm_verdicts(const isa::Target& target, const std::vector<std::string>& lines);

// As in Verdict::encoding.
std::string encoding_of(std::span<const uint32_t> words);

// One chip for each set of instructions and registers.
std::vector<const isa::Target*> distinct_targets();

// Fails the test if there are any, one a line.
void expect_none(const isa::Target& target, const std::string& differences);

// `usual`, or GCN_RANDOM_CASES for a longer run. Choose another seed with --rng-seed.
size_t random_case_count(size_t usual);

}  // namespace gcn::test
