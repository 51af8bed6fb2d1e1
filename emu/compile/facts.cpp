#include "emu/compile/facts.hpp"

#include <algorithm>
#include <filesystem>

#include "emu/compile/archive.hpp"

namespace gcn::emu {

void fields(auto& archive, LocalVariable& v) { archive(v.function, v.name, v.offset, v.size); }
void fields(auto& archive, KernelLocals& locals) { archive(locals.kernel, locals.variables); }
void fields(auto& archive, AlignmentPromise& p) {
  archive(p.file, p.line, p.column, p.alignment, p.size, p.is_store, p.type);
}
void fields(auto& archive, SourcePosition& p) { archive(p.file, p.line, p.column); }
void fields(auto& archive, NamedPointee& p) { archive(p.name, p.base, p.layout); }
void fields(auto& archive, MarkOperand& operand) { archive(operand.is_constant, operand.value); }
void fields(auto& archive, Mark& m) {
  archive(m.kind, m.name, m.size, m.space, m.is_store, m.may_be_left_early, m.number, m.address, m.lanes,
          m.operands);
}
void fields(auto& archive, MarkedArray& array) {
  archive(array.name, array.space, array.size, array.argument);
}
void fields(auto& archive, ProgramFacts& facts) {
  archive(facts.sources, facts.locals, facts.promises, facts.literals, facts.atomics, facts.copies,
          facts.pointees);
}

namespace {

// The last bytes of an object that has facts.
struct FactsFooter {
  uint64_t size = 0;
  uint64_t magic = 0x32'53'54'43'46'4e'43'47;  // "GCNFCTS2"
};

}  // namespace

std::span<const LocalVariable> ProgramFacts::locals_of(std::string_view kernel) const {
  for (const KernelLocals& entry : locals) {
    if (entry.kernel == kernel) return entry.variables;
  }
  return {};
}

const Mark* ProgramFacts::mark_at(uint64_t address) const {
  const auto here = std::ranges::equal_range(marks, address, {}, &Mark::address);
  const auto found = std::ranges::find_if_not(here, is_label, &Mark::kind);
  return found != here.end() ? &*found : nullptr;
}

const NamedPointee* ProgramFacts::find_pointee(std::string_view name) const {
  for (const NamedPointee& pointee : pointees) {
    if (pointee.name == name) return &pointee;
  }
  return nullptr;
}

const SourceText* ProgramFacts::find_source(std::string_view name) const {
  const auto wanted = std::filesystem::path(name).lexically_normal();
  for (const SourceText& source : sources) {
    if (std::filesystem::path(source.name).lexically_normal() == wanted) return &source;
  }
  return nullptr;
}

void attach_facts(std::vector<uint8_t>& object, const ProgramFacts& facts) {
  ArchiveWriter writer;
  writer(facts);
  if (facts.is_twin || !facts.twin.empty()) writer(facts.twin, facts.is_twin, facts.marks, facts.arrays);
  object.insert(object.end(), writer.bytes().begin(), writer.bytes().end());
  append_bytes(object, FactsFooter{.size = writer.bytes().size()});
}

ProgramFacts read_facts(std::span<const uint8_t> object) {
  ProgramFacts facts;
  if (object.size() < sizeof(FactsFooter)) return facts;
  const auto body = object.first(object.size() - sizeof(FactsFooter));
  const auto footer = load_bytes<FactsFooter>(&object[body.size()]);
  if (footer.magic != FactsFooter{}.magic) return facts;
  ArchiveReader reader(body.last(footer.size <= body.size() ? footer.size : 0));
  reader(facts);
  if (!reader.at_end()) reader(facts.twin, facts.is_twin, facts.marks, facts.arrays);
  return facts;
}

}  // namespace gcn::emu
