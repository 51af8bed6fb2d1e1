#include "emu/debug/session/registers.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "emu/debug/error.hpp"
#include "isa/support/text.hpp"

namespace gcn::debug {
namespace {

struct RegisterBank {
  std::string_view prefix;
  Space space;
  unsigned first;
  unsigned count;
};

constexpr std::array<RegisterBank, 4> kRegisterBanks{{{"s", Space::sgpr, 0, isa::kSgprCount},
                                                      {"v", Space::vgpr, 0, isa::kVgprCount},
                                                      {"a", Space::vgpr, isa::kFirstAgpr, isa::kAgprCount},
                                                      {"ttmp", Space::sgpr, isa::kTtmp, 16}}};

constexpr std::array<std::pair<std::string_view, unsigned>, 4> kRegisterPairs{
    {{"exec", isa::kExec},
     {"vcc", isa::kVcc},
     {"flat_scratch", isa::kFlatScratch},
     {"xnack_mask", isa::kXnackMask}}};

Value register_at(const Type& type, Space space, unsigned number) {
  return Value::at(type, {space, uint64_t{4} * number});
}

std::optional<unsigned> register_number(std::string_view digits) {
  unsigned number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (error != std::errc() || end != digits.data() + digits.size()) return std::nullopt;
  return number;
}

/// `numbers` is "3" or "[2:3]".
std::optional<Value> find_in_bank(const RegisterBank& bank, std::string_view numbers, TypeTable& types) {
  if (numbers.starts_with('[') && numbers.ends_with(']')) numbers = numbers.substr(1, numbers.size() - 2);
  const std::vector<std::string_view> ends = split(numbers, ':');
  const std::optional<unsigned> first = register_number(ends.front());
  const std::optional<unsigned> last = register_number(ends.back());
  if (!first || !last) return std::nullopt;
  if (*last >= bank.count) throw Error("the last such register is {}{}", bank.prefix, bank.count - 1);
  if (*first > *last) throw Error("a range of registers begins with the lower one");
  const unsigned count = *last - *first + 1;
  const Type& dword = builtin_type("b32");
  const Type& type = count == 1 ? dword : count == 2 ? mask_type() : types.array_of(dword, count);
  return register_at(type, bank.space, bank.first + *first);
}

std::vector<std::string> numbered_names(char prefix, size_t count) {
  std::vector<std::string> names;
  while (names.size() < count) names.push_back(prefix + std::to_string(names.size()));
  return names;
}

}  // namespace

std::optional<Value> find_register(std::string_view name, TypeTable& types) {
  const std::string word = to_lower(name);
  const Type& dword = builtin_type("b32");
  if (word == "pc") return register_at(mask_type(), Space::pc, 0);
  if (word == "scc") return register_at(bit_type(), Space::scc, 0);
  if (word == "mode") return register_at(dword, Space::mode, 0);
  if (word == "m0") return register_at(dword, Space::sgpr, isa::kM0);
  for (const auto& [pair, number] : kRegisterPairs) {
    if (word == pair) return register_at(mask_type(), Space::sgpr, number);
    if (word == fmt::format("{}_lo", pair)) return register_at(dword, Space::sgpr, number);
    if (word == fmt::format("{}_hi", pair)) return register_at(dword, Space::sgpr, number + 1);
  }
  for (const RegisterBank& bank : kRegisterBanks) {
    if (word.starts_with(bank.prefix))
      return find_in_bank(bank, std::string_view(word).substr(bank.prefix.size()), types);
  }
  return std::nullopt;
}

isa::NamesInForce register_names_of(const Debuggee& debuggee, const emu::Wave& wave) {
  const emu::Module& module = debuggee.launch().module();
  return module.program().object().register_names().at(module.to_object(wave.pc));
}

std::vector<std::string> special_register_names(const Debuggee& debuggee) {
  std::vector<std::string> names{"pc", "exec", "vcc", "scc", "m0", "mode"};
  if (debuggee.dispatch().target.has_flat) names.emplace_back("flat_scratch");
  return names;
}

std::vector<std::string> sgpr_names(const Debuggee& debuggee) {
  const emu::Dispatch& dispatch = debuggee.dispatch();
  return numbered_names('s', std::min(dispatch.sgprs, dispatch.target.numbered_sgprs));
}

std::vector<std::string> vgpr_names(const Debuggee& debuggee) {
  std::vector<std::string> names = numbered_names('v', debuggee.dispatch().vgprs_per_wave());
  for (std::string& name : numbered_names('a', debuggee.dispatch().agprs_per_wave()))
    names.push_back(std::move(name));
  return names;
}

}  // namespace gcn::debug
