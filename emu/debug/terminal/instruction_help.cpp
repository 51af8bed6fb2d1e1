#include "emu/debug/terminal/instruction_help.hpp"

#include <fmt/format.h>

#include "emu/debug/error.hpp"
#include "isa/codec/instruction_set.hpp"
#include "isa/codec/synopsis.hpp"
#include "isa/reference/meanings.hpp"
#include "isa/support/text.hpp"

namespace gcn::debug {

bool explain_instruction(Context& context, std::string_view mnemonic) {
  std::string name = to_lower(trim(mnemonic));
  if (name.find('_') == std::string::npos && name != "exp") return false;
  for (const std::string_view suffix : {"_e32", "_e64", "_sdwa", "_dpp"}) {
    if (name.ends_with(suffix)) name.resize(name.size() - suffix.size());
  }
  const isa::Target& target = context.debuggee().launch().device().target();
  const isa::InstructionSet& set = isa::InstructionSet::of(target);
  const isa::Operation* operation = set.find(name);
  if (operation == nullptr) {
    std::vector<std::string_view> names;
    for (const isa::Operation& each : isa::all_operations()) {
      if (each.exists_on(target)) names.push_back(each.form(target).mnemonic);
    }
    throw Error("{} has no instruction '{}'{}", target.name, name, did_you_mean(name, names));
  }
  const isa::Variant& shortest = set.variants(operation->op).front();
  std::vector<std::string> operands;
  for (const isa::Parameter& parameter : shortest.parameters())
    operands.emplace_back(name_of(shortest, parameter));
  context.say("usage: {}",
              trim(fmt::format("{} {} {}", name, fmt::join(operands, ", "), modifier_synopsis(shortest))));
  context.say("{}.", isa::meaning_of(*operation));
  context.say("{}", isa::kMeaningsKey);
  return true;
}

}  // namespace gcn::debug
