#include <map>

#include "asm/emit/output.hpp"
#include "isa/support/bytes.hpp"

namespace gcn::as {
namespace {

class RelocatableWriter {
 public:
  explicit RelocatableWriter(Module& module) : module_(module) {}

  std::vector<uint8_t> write() {
    for (const Relocation& relocation : module_.relocations) {
      if (!goes_through_section(relocation)) relocation.symbol->is_relocated = true;
    }
    add_sections();
    ElfSymbols symbols;
    for (const uint16_t index : indices_) symbols.add_section(index, 0);
    symbols.add_all(module_,
                    [&](const Symbol& label) { return std::pair(indices_[label.section], label.value); });
    symbol_table_ = elf_.add_symbol_table(std::move(symbols));
    add_relocations();
    for (const auto& [signature, index] : groups_) {
      elf_[index].header.sh_link = symbol_table_;
      elf_[index].header.sh_info = signature->table_index;
    }
    return elf_.write(module_, ET_REL);
  }

 private:
  // A linker may move each item of a mergeable section, and gives each symbol its own GOT slot.
  bool goes_through_section(const Relocation& relocation) const {
    const Symbol& symbol = *relocation.symbol;
    return symbol.is_label() && symbol.is_local() && !isa::uses_got(relocation.type) &&
           (relocation.addend == 0 || (module_.sections[symbol.section].flags & SHF_MERGE) == 0);
  }

  // A group's own section must come before its members.
  void open_group(const Section& section) {
    if (section.group == nullptr || groups_.contains(section.group)) return;
    const uint16_t index = groups_[section.group] = elf_.add(".group", SHT_GROUP, 0, 4, sizeof(uint32_t));
    append_bytes<uint32_t>(elf_[index].bytes, section.is_comdat ? GRP_COMDAT : 0);
    section.group->is_relocated = true;
  }

  void join_group(const Section& section, uint16_t index) {
    if (section.group == nullptr) return;
    elf_[index].header.sh_flags |= SHF_GROUP;
    append_bytes<uint32_t>(elf_[groups_[section.group]].bytes, index);
  }

  void add_sections() {
    for (SectionId id = 0; id < module_.sections.count(); ++id) {
      Section& section = module_.sections[id];
      open_group(section);
      indices_.push_back(elf_.add(OutputSection::from(section)));
      join_group(section, indices_.back());
    }
    for (SectionId id = 0; id < module_.sections.count(); ++id) {
      const Symbol* partner = module_.sections[id].linked_to;
      if (partner == nullptr) continue;
      if (!partner->is_label()) fail({}, "a section is linked to '{}', which is not a label", partner->name);
      elf_[indices_[id]].header.sh_flags |= SHF_LINK_ORDER;
      elf_[indices_[id]].header.sh_link = indices_[partner->section];
    }
  }

  uint16_t add_relocation_section(SectionId id) {
    const Section& section = module_.sections[id];
    const uint16_t index = elf_.add(".rela" + section.name, SHT_RELA, SHF_INFO_LINK, 8, sizeof(Elf64_Rela));
    elf_[index].header.sh_link = symbol_table_;
    elf_[index].header.sh_info = indices_[id];
    join_group(section, index);
    return index;
  }

  void add_relocations() {
    std::vector<uint16_t> tables(indices_.size());
    for (const Relocation& relocation : module_.relocations) {
      uint16_t& table = tables[relocation.place.section];
      if (table == 0) table = add_relocation_section(relocation.place.section);
      const Symbol& symbol = *relocation.symbol;
      const bool by_section = goes_through_section(relocation);
      const uint64_t index = by_section ? symbol.section + 1 : symbol.table_index;
      append_bytes(
          elf_[table].bytes,
          Elf64_Rela{relocation.place.offset, ELF64_R_INFO(index, static_cast<uint32_t>(relocation.type)),
                     apply_operator(Operator::add, relocation.addend, by_section ? symbol.value : 0)});
    }
  }

  Module& module_;
  ElfWriter elf_;
  std::vector<uint16_t> indices_;  // By SectionId.
  std::map<const Symbol*, uint16_t> groups_;
  uint16_t symbol_table_ = 0;
};

}  // namespace

std::vector<uint8_t> write_relocatable(Module& module) { return RelocatableWriter(module).write(); }

}  // namespace gcn::as
