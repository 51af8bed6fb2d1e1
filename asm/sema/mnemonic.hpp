// Splits a mnemonic, and says why a chip does not know it.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/codec/variant.hpp"

namespace gcn::as {

struct Mnemonic {
  explicit Mnemonic(std::string_view written);

  // Whether this spelling and suffix let the variant be chosen.
  bool allows(const isa::Target& target, const isa::Variant& variant) const;

  std::string_view stem;
  std::string_view suffix;  // "_e32", "_e64", "_sdwa", "_dpp" or empty.
};

// The operations that some generation spells this way.
std::vector<const isa::Operation*> operations_spelt(std::string_view stem);

std::string explain_unknown_mnemonic(const Mnemonic& mnemonic, const isa::Target& target);
std::string explain_missing_variant(const Mnemonic& mnemonic, const isa::Operation& operation,
                                    const isa::Target& target);

// "gfx7, gfx906 and gfx908", or "gfx8 and later": whole generations where possible. Empty if there is none.
std::string chips_where(const std::function<bool(const isa::Target&)>& holds);
// "a, b or c"
std::string list_in_words(const std::vector<std::string>& items, std::string_view conjunction);

}  // namespace gcn::as
