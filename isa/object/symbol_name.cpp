#include "isa/object/symbol_name.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace gcn::isa {
namespace {

// Without the brackets at its end and what they hold.
std::string_view without_last_group(std::string_view name, char opener, char closer) {
  if (!name.ends_with(closer)) return name;
  int depth = 0;
  for (size_t at = name.size(); at-- > 0;) {
    depth += name[at] == closer ? 1 : name[at] == opener ? -1 : 0;
    if (depth == 0) return name.substr(0, at);
  }
  return name;
}

std::string_view without_parameters(std::string_view name) {
  if (name.ends_with(") const")) name = name.substr(0, name.rfind(' '));
  return without_last_group(name, '(', ')');
}

std::string without_spaces(std::string_view text) {
  std::string packed(text);
  std::erase(packed, ' ');
  return packed;
}

}  // namespace

std::string demangled(std::string_view symbol) {
  if (!symbol.starts_with("_Z")) return std::string(symbol);
  // With -fgpu-rdc, a static kernel gets a suffix such as ".intern.HASH".
  const std::string mangled(symbol.substr(0, symbol.find('.')));
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr), std::free);
  std::string_view name = text ? text.get() : symbol;
  // Only a template has its result in its symbol, and that of a kernel is void.
  if (name.starts_with("void ")) name.remove_prefix(name.find(' ') + 1);
  return std::string(name);
}

std::string plain_name(std::string_view symbol) { return std::string(without_parameters(demangled(symbol))); }

bool names_symbol(std::string_view typed, std::string_view symbol) {
  if (typed == symbol) return true;
  if (!symbol.starts_with("_Z")) return false;
  const std::string wanted =
      without_spaces(typed.starts_with("void ") ? typed.substr(typed.find(' ')) : typed);
  const std::string whole = demangled(symbol);
  const std::string_view plain = without_parameters(whole);
  for (const std::string_view form : {std::string_view(whole), plain, without_last_group(plain, '<', '>')}) {
    const std::string packed = without_spaces(form);
    if (packed == wanted || packed.ends_with("::" + wanted)) return true;
  }
  return false;
}

}  // namespace gcn::isa
