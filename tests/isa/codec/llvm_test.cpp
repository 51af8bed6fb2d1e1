// The table, the codec and the matcher against llvm-mc.
#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch.hpp>
#include <set>

#include "isa/codec/codec.hpp"
#include "isa/support/text.hpp"
#include "tests/isa/codec/differences.hpp"
#include "tests/isa/codec/statements.hpp"
#include "tests/isa/codec/verdicts.hpp"

namespace gcn::test {
namespace {

// llvm-mc shows a branch to a label as a fixup, even where gcnas knows the distance.
bool agree(const Verdict& ours, const Verdict& theirs) {
  if (theirs.encoding.starts_with("A,A,")) return ours.encoding.ends_with(theirs.encoding.substr(4));
  return ours.encoding == theirs.encoding;
}

std::string describe(const std::string& line, const Verdict& ours, const Verdict& theirs) {
  return fmt::format("{}  <=>  gcnas: {}  <=>  llvm-mc: {}\n", line, outcome_of(ours), outcome_of(theirs));
}

}  // namespace

TEST_CASE("every form has llvm-mc's bytes and text on every target") {
  for (const isa::Target& target : isa::all_targets()) {
    std::vector<std::string> lines;
    for (const isa::Variant& variant : isa::InstructionSet::of(target).variants()) {
      lines.push_back(plain_statement(target, variant));
    }
    const std::vector<Verdict> ours = gcnas_verdicts(target, lines);
    const std::vector<Verdict> theirs = llvm_verdicts(target, lines);
    std::string differences;
    for (size_t i = 0; i < lines.size(); ++i) {
      if (!ours[i].error.empty() || !agree(ours[i], theirs[i]))
        differences += describe(lines[i], ours[i], theirs[i]);
      // llvm-mc prints these two without a suffix, which would not assemble to the same bytes.
      const bool is_ambiguous = theirs[i].text == "v_nop" || theirs[i].text == "v_clrexcp";
      if (ours[i].text != theirs[i].text && !is_ambiguous)
        differences += ours[i].text + "  <=>  " + theirs[i].text + "\n";
    }
    expect_none(target, differences);
  }
}

TEST_CASE("a target knows just the mnemonics that llvm-mc knows") {
  std::set<std::string> mnemonics;
  for (const isa::Operation& operation : isa::all_operations()) {
    for (const isa::Form& form : operation.forms) {
      if (!form.mnemonic.empty()) mnemonics.emplace(form.mnemonic);
    }
  }
  const std::vector<std::string> lines(mnemonics.begin(), mnemonics.end());
  for (const isa::Target* target : distinct_targets()) {
    const std::vector<Verdict> theirs = llvm_verdicts(*target, lines);
    std::string differences;
    for (size_t i = 0; i < lines.size(); ++i) {
      const bool is_known = isa::InstructionSet::of(*target).find(lines[i]);
      if (is_known == (theirs[i].error == "instruction not supported on this GPU"))
        differences += lines[i] + "\n";
    }
    expect_none(*target, differences);
  }
}

TEST_CASE("random statements get llvm-mc's verdict and bytes") {
  for (const isa::Target* target : distinct_targets()) {
    RandomStatements statements(*target, Catch::rngSeed() + target->elf_mach);
    std::vector<std::string> lines(random_case_count(4000));
    std::generate(lines.begin(), lines.end(), [&] { return statements.next(); });
    const std::vector<Verdict> ours = gcnas_verdicts(*target, lines);
    const std::vector<Verdict> theirs = llvm_verdicts(*target, lines);
    std::string differences;
    size_t accepted = 0;
    for (size_t i = 0; i < lines.size(); ++i) {
      accepted += theirs[i].error.empty();
      if (agree(ours[i], theirs[i]) || is_documented(lines[i], ours[i], theirs[i])) continue;
      differences += describe(lines[i], ours[i], theirs[i]);
    }
    expect_none(*target, differences);
    CHECK(accepted > lines.size() / 4);
    CHECK(accepted < lines.size() * 3 / 4);
  }
}

}  // namespace gcn::test
