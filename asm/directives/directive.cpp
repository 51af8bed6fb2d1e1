#include "asm/directives/directive.hpp"

#include <unordered_map>

#include "isa/support/text.hpp"

namespace gcn::as {
namespace {

const std::unordered_map<std::string_view, const Directive*>& directives_by_name() {
  static const auto table = [] {
    std::unordered_map<std::string_view, const Directive*> all;
    for (const auto family :
         {condition_directives(), control_directives(), data_directives(), debug_directives(),
          declaration_directives(), kernel_directives(), macro_directives(), section_directives(),
          symbol_directives(), target_directives(), version2_directives()}) {
      for (const Directive& directive : family) all.emplace(directive.name, &directive);
    }
    return all;
  }();
  return table;
}

}  // namespace

const Directive* find_directive(std::string_view name) {
  const auto& table = directives_by_name();
  auto found = table.find(name);
  if (found == table.end() && has_capitals(name)) found = table.find(to_lower(name));
  return found == table.end() ? nullptr : found->second;
}

void fail_unknown_directive(std::string_view name) {
  if (name == ".word" || name == ".hword" || name == ".dword") {
    fail(name, "the size of '{}' differs between assemblers; use '.short', '.long' or '.quad'", name);
  }
  if (name.starts_with(".amdgpu_pal") || name == ".amd_amdgpu_pal_metadata" ||
      name.starts_with(".end_amdgpu_pal")) {
    fail(name, "'{}' is for the PAL runtime; gcnas writes AMDHSA code objects", name);
  }
  for (const std::string_view foreign :
       {".weakref", ".symver", ".version", ".cg_profile", ".tdata", ".tbss", ".line"}) {
    if (name == foreign)
      fail(name, "gcnas lacks '{}', which a GPU's loader has no use for; leave it out", name);
  }
  std::set<std::string_view> names;
  for (const auto& entry : directives_by_name()) names.insert(entry.first);
  fail(name, "unknown directive '{}'{}", name, did_you_mean(name, names));
}

}  // namespace gcn::as
