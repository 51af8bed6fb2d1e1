#include "emu/debug/dwarf/debug_info.hpp"

#include <algorithm>

namespace gcn::debug {
namespace {

void collect_instances(const std::vector<Scope>& scopes, std::string_view name,
                       std::vector<const Scope*>& found) {
  for (const Scope& scope : scopes) {
    // "sum" names "sum<float>" too.
    const bool is_instance = !name.empty() && scope.name.starts_with(name) && scope.name[name.size()] == '<';
    if (scope.name == name || is_instance) found.push_back(&scope);
    collect_instances(scope.children, name, found);
  }
}

const Type* type_in(const std::map<std::string, const Type*, std::less<>>& types, std::string_view key) {
  const auto found = types.find(key);
  return found == types.end() ? nullptr : found->second;
}

}  // namespace

bool Scope::contains(uint64_t address) const {
  return std::ranges::any_of(code, [&](const isa::AddressRange& range) { return range.contains(address); });
}

uint64_t Scope::first_address() const { return std::ranges::min(code, {}, &isa::AddressRange::begin).begin; }

std::vector<const Scope*> DebugInfo::scopes_at(uint64_t address) const {
  std::vector<const Scope*> chain;
  for (const std::vector<Scope>* level = &functions_;; level = &chain.back()->children) {
    const auto inner =
        std::ranges::find_if(*level, [&](const Scope& scope) { return scope.contains(address); });
    if (inner == level->end()) return chain;
    chain.push_back(&*inner);
  }
}

std::vector<const Scope*> DebugInfo::instances_of(std::string_view function) const {
  std::vector<const Scope*> found;
  collect_instances(functions_, function, found);
  return found;
}

const Type* DebugInfo::find_type(std::string_view name) const { return type_in(types_by_name_, name); }

const Type* DebugInfo::find_enumeration_with(std::string_view enumerator) const {
  return type_in(types_by_enumerator_, enumerator);
}

std::optional<std::pair<Space, unsigned>> register_of_dwarf_number(uint64_t number) {
  if (number >= 32 && number < 96) return {{Space::sgpr, number - 32}};
  if (number >= 1088 && number < 1128) return {{Space::sgpr, number - 1088 + 64}};
  if (number >= 2560 && number < 2816) return {{Space::vgpr, number - 2560}};
  return std::nullopt;
}

Space space_of_dwarf_number(uint64_t number) {
  return number == 1 || number == 5   ? Space::scratch
         : number == 2 || number == 3 ? Space::lds
                                      : Space::global;
}

}  // namespace gcn::debug
