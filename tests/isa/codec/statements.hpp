// Makes statements from the instruction table, as text.
#pragma once

#include <random>
#include <string>
#include <vector>

#include "isa/codec/instruction_set.hpp"

namespace gcn::test {

// A legal statement with a different register in each operand.
std::string plain_statement(const isa::Target& target, const isa::Variant& variant);

// Statements that are mostly plausible, with any operand, modifier or suffix now and then.
class RandomStatements {
 public:
  RandomStatements(const isa::Target& target, unsigned seed);
  std::string next();

 private:
  bool chance(unsigned percent) { return below(100) < percent; }
  unsigned below(size_t bound) { return random_() % bound; }
  // One of the alternatives, which ';' separates.
  std::string pick(std::string_view alternatives);

  std::string mnemonic(const isa::Variant& variant);
  std::string parameter(const isa::Parameter& parameter, const isa::Instruction& instruction);
  std::string fitting_operand(isa::Accepts accepts, unsigned dwords);
  std::string any_operand(unsigned dwords);
  std::string with_source_modifier(const std::string& operand, isa::Accepts accepts);
  std::string vgprs(unsigned dwords);
  std::string scalars(unsigned dwords);
  std::string immediate(isa::Immediate kind);
  std::vector<std::string> modifiers(const isa::Variant& variant, isa::Instruction& instruction);
  std::string modifier(isa::Modifier modifier, isa::Instruction& instruction);
  std::string bit_list();
  std::string swizzle();

  const isa::Target& target_;
  std::mt19937 random_;
  bool prefers_agprs_ = false;  // In this statement, where it has the choice.
  std::vector<std::vector<const isa::Variant*>> by_encoding_;
};

}  // namespace gcn::test
