#include "asm/sema/mnemonic.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "isa/codec/instruction_set.hpp"
#include "isa/support/text.hpp"

namespace gcn::as {
namespace {

// Parts of mnemonics that only chips newer than ours have, and the first of those chips.
constexpr std::pair<std::string_view, std::string_view> kNewerMnemonics[] = {
    {"_nc_", "gfx10"},        {"_co_ci_", "gfx10"},    {"v_permlanex16", "gfx10"}, {"v_xor3_b32", "gfx10"},
    {"s_clause", "gfx10"},    {"s_waitcnt_", "gfx10"}, {"s_code_end", "gfx10"},    {"saveexec_b32", "gfx10"},
    {"buffer_gl", "gfx10"},   {"ds_load_", "gfx11"},   {"ds_store_", "gfx11"},     {"_load_b32", "gfx11"},
    {"_load_b64", "gfx11"},   {"_load_b128", "gfx11"}, {"_store_b32", "gfx11"},    {"_store_b64", "gfx11"},
    {"_store_b128", "gfx11"}, {"v_wmma_", "gfx11"},    {"v_dual_", "gfx11"},       {"s_delay_alu", "gfx11"},
};

// What gfx942 lost, and what does the job there.
constexpr std::pair<std::string_view, std::string_view> kReplacements[] = {
    {"v_mad_f32", "use the fused 'v_fma_f32'"},     {"v_mac_f32", "use the fused 'v_fmac_f32'"},
    {"v_madak_f32", "use the fused 'v_fmaak_f32'"}, {"v_madmk_f32", "use the fused 'v_fmamk_f32'"},
    {"buffer_wbinvl1", "use 'buffer_inv sc1'"},     {"buffer_wbinvl1_vol", "use 'buffer_inv sc1'"},
    {"buffer_invl2", "use 'buffer_inv sc0 sc1'"},
};

std::string newer_chip_hint(std::string_view stem) {
  for (const auto& [part, chip] : kNewerMnemonics) {
    if (stem.find(part) != stem.npos)
      return fmt::format(": this spelling came with {}, and gcnas knows gfx6 to gfx950", chip);
  }
  return "";
}

}  // namespace

Mnemonic::Mnemonic(std::string_view written) : stem(written) {
  for (std::string_view known : {"_e32", "_e64", "_sdwa", "_dpp"}) {
    if (!written.ends_with(known)) continue;
    suffix = known;
    stem.remove_suffix(known.size());
  }
}

bool Mnemonic::allows(const isa::Target& target, const isa::Variant& variant) const {
  const isa::Operation& operation = *variant.operation;
  const bool is_alias = !operation.alias.empty() && stem != operation.form(target).mnemonic;
  if (is_alias && variant.encoding != isa::Encoding::vop3 && variant.encoding != isa::Encoding::vop3p)
    return false;
  if (suffix.empty()) return true;
  switch (variant.encoding) {
    case isa::Encoding::sdwa: return suffix == "_sdwa";
    case isa::Encoding::dpp: return suffix == "_dpp";
    // To LLVM, v_readlane_b32 and v_writelane_b32 stay 32-bit instructions although gfx8 made them VOP3.
    case isa::Encoding::vop3: return suffix == (operation.traits.e32_only ? "_e32" : "_e64");
    case isa::Encoding::vop3p: return suffix == "_e64";
    default: return suffix == "_e32";
  }
}

std::vector<const isa::Operation*> operations_spelt(std::string_view stem) {
  std::vector<const isa::Operation*> found;
  for (const isa::Operation& operation : isa::all_operations()) {
    const auto spells_it = [stem](const isa::Form& form) { return form.mnemonic == stem; };
    if (!stem.empty() && std::any_of(operation.forms.begin(), operation.forms.end(), spells_it))
      found.push_back(&operation);
  }
  return found;
}

std::string explain_unknown_mnemonic(const Mnemonic& mnemonic, const isa::Target& target) {
  const std::vector<const isa::Operation*> elsewhere = operations_spelt(mnemonic.stem);
  if (elsewhere.empty()) {
    std::vector<std::string_view> known;
    for (const isa::Operation& operation : isa::all_operations()) {
      if (operation.exists_on(target)) known.push_back(operation.form(target).mnemonic);
    }
    return fmt::format("unknown instruction '{}{}'{}{}", mnemonic.stem, mnemonic.suffix,
                       newer_chip_hint(mnemonic.stem), did_you_mean(mnemonic.stem, known));
  }
  const std::string chips = chips_where([&](const isa::Target& other) {
    return isa::InstructionSet::of(other).find(mnemonic.stem) != nullptr;
  });
  std::string text = fmt::format("{} has no '{}'; it exists on {}", target.name, mnemonic.stem, chips);
  for (const isa::Operation* operation : elsewhere) {
    if (!operation->exists_on(target)) continue;
    return text + fmt::format(", and {} calls it '{}'", isa::name_of(target.generation),
                              operation->form(target).mnemonic);
  }
  for (const auto& [lost, advice] : kReplacements) {
    if (mnemonic.stem == lost && target.generation >= isa::Generation::gfx942)
      return fmt::format("{}; {}", text, advice);
  }
  return text + " (choose the chip with --mcpu)";
}

std::string explain_missing_variant(const Mnemonic& mnemonic, const isa::Operation& operation,
                                    const isa::Target& target) {
  const std::string chips = chips_where([&](const isa::Target& other) {
    const auto variants = isa::InstructionSet::of(other).variants(operation.op);
    return std::any_of(variants.begin(), variants.end(),
                       [&](const isa::Variant& v) { return mnemonic.allows(other, v); });
  });
  if (chips.empty()) return fmt::format("{} has no {} form; drop the suffix", mnemonic.stem, mnemonic.suffix);
  return fmt::format("{} has no {} form on {}, only on {}", mnemonic.stem, mnemonic.suffix, target.name,
                     chips);
}

std::string chips_where(const std::function<bool(const isa::Target&)>& holds) {
  std::vector<std::string> names;
  size_t whole_generations = 0;  // At the end of the list.
  for (size_t index = 0; index < isa::kGenerationCount; ++index) {
    const auto generation = static_cast<isa::Generation>(index);
    const size_t earlier = names.size();
    bool holds_for_all = true;
    for (const isa::Target& target : isa::all_targets()) {
      if (target.generation != generation) continue;
      if (holds(target)) {
        names.emplace_back(target.name);
      } else {
        holds_for_all = false;
      }
    }
    whole_generations = holds_for_all ? whole_generations + 1 : 0;
    if (!holds_for_all) continue;
    names.resize(earlier);
    names.emplace_back(isa::name_of(generation));
  }
  if (whole_generations > 2) {
    names.resize(names.size() - whole_generations + 1);
    names.emplace_back("later");
  }
  return list_in_words(names, "and");
}

std::string list_in_words(const std::vector<std::string>& items, std::string_view conjunction) {
  std::string text;
  for (size_t i = 0; i < items.size(); ++i) {
    if (i > 0) text += i + 1 < items.size() ? ", " : fmt::format(" {} ", conjunction);
    text += items[i];
  }
  return text;
}

}  // namespace gcn::as
