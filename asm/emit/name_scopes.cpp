#include "asm/emit/name_scopes.hpp"

#include <algorithm>

#include "asm/source/limits.hpp"
#include "isa/object/register_names.hpp"
#include "isa/support/bytes.hpp"

namespace gcn::as {

void NameScopes::declare(const std::string& name, Register registers) {
  forget(name);
  if (in_force_.size() == kMaxRegisterNames)
    give_up("more than {} register names hold at once", kMaxRegisterNames);
  in_force_.emplace(name, Scope{name, registers, declarations_++});
  all_have_started_ = false;
}

void NameScopes::forget(const std::string& name) {
  const auto found = in_force_.find(name);
  if (found == in_force_.end()) return;
  close(found->second);
  in_force_.erase(found);
}

void NameScopes::close(Scope& scope) {
  if (!scope.start) return;
  if (closed_.size() == kMaxNameScopes) give_up("registers are named more than {} times", kMaxNameScopes);
  scope.size = end_.offset - scope.start->offset;
  closed_.push_back(scope);
  scope.start.reset();
}

void NameScopes::cover(Position start, uint32_t size) {
  const bool changes_section = start.section != end_.section;
  if (changes_section || !all_have_started_) {
    for (auto& [name, scope] : in_force_) {
      if (changes_section) close(scope);
      if (!scope.start) scope.start = start;
    }
  }
  all_have_started_ = true;
  end_ = {start.section, start.offset + size};
}

void NameScopes::write(Sections& sections, Fixups& fixups) {
  for (auto& [name, scope] : in_force_) close(scope);
  if (closed_.empty()) return;
  std::stable_sort(closed_.begin(), closed_.end(),
                   [](const Scope& a, const Scope& b) { return a.declaration < b.declaration; });
  sections.select(isa::kRegisterNamesSection);
  for (const Scope& scope : closed_) {
    const Register& named = scope.registers;
    const char file = named.file == RegisterFile::vgpr ? 'v' : named.file == RegisterFile::sgpr ? 's' : 'a';
    const isa::RegisterNameRecord record{scope.size, named.first, static_cast<uint8_t>(named.count), file};
    fixups.append_address(*scope.start, sizeof(uint64_t));
    store_bytes(sections.grow(sizeof record), record);
    sections.append(scope.name);
    sections.grow(1);
  }
}

}  // namespace gcn::as
