#include "asm/older_spellings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "isa/support/text.hpp"

namespace gcn::as {
namespace {

bool is_register_of(const Operand& operand, RegisterFile file, unsigned count) {
  return operand.kind == Operand::Kind::reg && operand.reg.file == file && operand.reg.count == count;
}

void rename_mnemonic(Respelling& out, const isa::Target& target) {
  std::string& name = out.mnemonic;
  const auto replace = [&](std::string_view from, std::string_view to) {
    const size_t at = name.find(from);
    if (at == std::string::npos) return;
    name.replace(at, from.size(), to);
    out.advice = fmt::format("write '{}'", name);
  };
  if (name.starts_with("v_cmp")) {
    for (const auto& [from, to] :
         {std::pair{"_lg_i", "_ne_i"}, {"_lg_u", "_ne_u"}, {"_tru_i", "_t_i"}, {"_tru_u", "_t_u"}})
      replace(from, to);
  }
  if (name.starts_with("s_cmp")) replace("_ne_", "_lg_");
  // Up to LLVM 5, gfx8's adds with a carry kept the names of gfx7.
  const bool adds = name.starts_with("v_add_") || name.starts_with("v_sub_") || name.starts_with("v_subrev_");
  if (adds && target.generation == isa::Generation::gfx8) replace("_i32", "_u32");
}

// With a scalar base, the offset is one VGPR. LLVM named a pair, and ignored its second half.
void narrow_global_offset(Respelling& out) {
  const auto is_base = [](const Operand& operand) { return is_register_of(operand, RegisterFile::sgpr, 2); };
  const size_t base = std::ranges::find_if(out.operands, is_base) - out.operands.begin();
  if (!out.mnemonic.starts_with("global_") || base == out.operands.size()) return;
  const size_t distance = out.mnemonic.starts_with("global_load") ? 1 : 2;
  if (base < distance || !is_register_of(out.operands[base - distance], RegisterFile::vgpr, 2)) return;
  Operand& offset = out.operands[base - distance];
  offset.reg.count = 1;
  out.where = offset.text;
  out.advice = fmt::format("beside a scalar base the offset is one register: write v{}", offset.reg.first);
}

void add_missing_off(Respelling& out, SymbolTable& symbols) {
  if (!out.mnemonic.starts_with("buffer_") && !out.mnemonic.starts_with("tbuffer_")) return;
  if (out.operands.size() < 3 || out.operands[0].kind != Operand::Kind::reg ||
      !is_register_of(out.operands[1], RegisterFile::sgpr, 4)) {
    return;
  }
  Operand off{.kind = Operand::Kind::symbolic, .separator = ',', .name = "off", .text = out.operands[1].text};
  off.expression = &symbols["off"].reference;
  out.operands.insert(out.operands.begin() + 1, off);
  out.where = off.text;
  out.advice = "write 'off' before the descriptor";
}

// CLRX leaves out the prefix: hwreg(mode).
void prefix_hardware_register(Respelling& out) {
  const auto call = std::ranges::find_if(out.operands, [](const Operand& operand) {
    return operand.kind == Operand::Kind::call && equals_ignoring_case(operand.name, "hwreg");
  });
  if (call == out.operands.end() || call->children.empty() || call->children[0].name.empty()) return;
  out.children.assign(call->children.begin(), call->children.end());
  const std::string lower = to_lower(out.children[0].name);
  out.name = "HW_REG_";
  for (const char letter : lower.substr(lower.starts_with("hwreg_") ? sizeof "hwreg" : 0))
    out.name += static_cast<char>(letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter);
  out.children[0].name = out.name;
  call->children = out.children;
  out.where = out.children[0].text;
  out.advice = "write " + out.name;
}

}  // namespace

std::unique_ptr<Respelling> respell(const Statement& statement, const isa::Target& target,
                                    SymbolTable& symbols) {
  auto out = std::make_unique<Respelling>();
  out->mnemonic = statement.mnemonic;
  out->operands.assign(statement.operands.begin(), statement.operands.end());
  out->where = statement.mnemonic_text;
  rename_mnemonic(*out, target);
  narrow_global_offset(*out);
  add_missing_off(*out, symbols);
  prefix_hardware_register(*out);
  if (out->advice.empty()) out.reset();
  return out;
}

}  // namespace gcn::as
