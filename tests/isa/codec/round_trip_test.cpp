// Random words: whatever decodes and claims to reassemble must do so, in gcnas and in llvm-mc.
#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch.hpp>
#include <random>

#include "isa/codec/codec.hpp"

#include "isa/codec/instruction_set.hpp"
#include "isa/codec/register_use.hpp"
#include "tests/isa/codec/differences.hpp"
#include "tests/isa/codec/verdicts.hpp"

namespace gcn::test {
namespace {

// Uniform bits are rarely an instruction, so start from one and flip about a quarter of its bits or fewer.
std::array<uint32_t, isa::kMostInstructionWords> random_words(const isa::Target& target,
                                                              std::mt19937& random) {
  const std::span<const isa::Variant> variants = isa::InstructionSet::of(target).variants();
  std::array<uint32_t, isa::kMostInstructionWords> words =
      isa::encode(target, isa::blank_instruction(variants[random() % variants.size()])).storage;
  for (uint32_t& word : words) {
    uint32_t flips = random();
    for (unsigned thinnings = random() % 4; thinnings > 0; --thinnings) flips &= random();
    word ^= &word == &words[0] && random() % 4 != 0 ? flips & 0x1ffff : flips;
  }
  return words;
}

bool stays_within_register_files(const isa::RegisterList& ranges) {
  return std::all_of(ranges.begin(), ranges.end(), [](const isa::RegisterRange& range) {
    return range.first + range.count <=
           (range.file == isa::RegisterFile::vector ? isa::kVectorFileSize : isa::kScalarFileSize);
  });
}

}  // namespace

TEST_CASE("random words survive decoding, printing and assembling") {
  for (const isa::Target* target : distinct_targets()) {
    std::mt19937 random(Catch::rngSeed() + target->elf_mach);
    std::vector<std::string> lines;
    std::vector<std::string> encodings;
    std::string differences;
    while (lines.size() < random_case_count(4000)) {
      const std::array<uint32_t, isa::kMostInstructionWords> words = random_words(*target, random);
      const std::optional<isa::Instruction> instruction = isa::decode(*target, words);
      if (!instruction) continue;
      const std::string text = isa::to_string(*target, *instruction);
      const isa::RegisterUse use = isa::register_use(*target, *instruction);
      if (!stays_within_register_files(use.reads) || !stays_within_register_files(use.writes))
        differences += text + "\n";
      if (!isa::reassembles(*target, *instruction, words)) continue;
      lines.push_back(text);
      encodings.push_back(encoding_of(std::span(words).first(instruction->size / 4)));
    }
    const std::vector<Verdict> ours = gcnas_verdicts(*target, lines);
    const std::vector<Verdict> theirs = llvm_verdicts(*target, lines);
    for (size_t i = 0; i < lines.size(); ++i) {
      const bool llvm_agrees =
          theirs[i].encoding == encodings[i] || is_documented(lines[i], ours[i], theirs[i]);
      if (ours[i].encoding == encodings[i] && llvm_agrees) continue;
      differences += fmt::format("{}  <=>  {}  <=>  gcnas: {}  <=>  llvm-mc: {}\n", lines[i], encodings[i],
                                 outcome_of(ours[i]), outcome_of(theirs[i]));
    }
    expect_none(*target, differences);
  }
}

}  // namespace gcn::test
