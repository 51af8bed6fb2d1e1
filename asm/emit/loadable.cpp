#include <libelf.h>

#include <algorithm>
#include <map>
#include <utility>

#include "asm/emit/layout.hpp"
#include "asm/emit/output.hpp"
#include "isa/support/bytes.hpp"

namespace gcn::as {
namespace {

using isa::RelocationType;

bool is_exported(const Symbol& symbol) {
  const bool is_visible = symbol.visibility == STV_DEFAULT || symbol.visibility == STV_PROTECTED;
  return is_visible && !symbol.is_local() && symbol.is_label() && is_listed(symbol);
}

std::vector<uint8_t> hash_table(const std::vector<std::string_view>& names, uint32_t first_index) {
  const uint32_t count = first_index + names.size();
  std::vector<uint32_t> buckets(count), chains(count);
  for (uint32_t index = first_index; index < count; ++index) {
    uint32_t& bucket = buckets[elf_hash(std::string(names[index - first_index]).c_str()) % count];
    chains[index] = std::exchange(bucket, index);
  }
  std::vector<uint8_t> bytes;
  for (const std::vector<uint32_t>& part : {{count, count}, buckets, chains}) {
    for (const uint32_t word : part) append_bytes(bytes, word);
  }
  return bytes;
}

// Does for one object what `ld.lld -shared` would.
class Linker {
 public:
  Linker(Module& module, bool code_first) : module_(module), code_first_(code_first) {}

  LinkedObject link() {
    route_through_got();
    gather_sections();
    write_dynamic_sections();  // Once for their sizes, and again with the addresses.
    const std::vector<Elf64_Phdr> segments = lay_out(elf_, module_.symbols, code_first_);
    write_dynamic_sections();
    for (const Relocation& relocation : module_.relocations) {
      module_.reporter.attempt(*relocation.location, [&] { apply(relocation); });
    }
    ElfSymbols symbols;
    symbols.add_all(module_, placer());
    elf_.add_symbol_table(std::move(symbols));

    LinkedObject linked;
    for (SectionId id = 0; id < placements_.size(); ++id)
      linked.section_addresses.push_back(address_of({id, 0}));
    linked.bytes = elf_.write(module_, ET_DYN, segments);
    return linked;
  }

 private:
  struct Placement {
    uint16_t output;
    uint64_t offset;
  };

  uint64_t address_of(Position position) {
    const Placement& placement = placements_[position.section];
    return elf_[placement.output].header.sh_addr + placement.offset + position.offset;
  }
  uint64_t address_of(const Symbol& label) { return address_of({label.section, 0}) + label.value; }
  ElfSymbols::Place placer() {
    return [this](const Symbol& label) {
      return std::pair(placements_[label.section].output, address_of(label));
    };
  }

  void route_through_got() {
    std::map<Symbol*, Symbol*> slots;
    std::vector<Relocation> slot_contents;
    Sections& sections = module_.sections;
    for (Relocation& relocation : module_.relocations) {
      if (!isa::uses_got(relocation.type)) continue;
      Symbol*& slot = slots[relocation.symbol];
      if (slot == nullptr) {
        sections.select(sections.find_or_add({.name = ".got", .flags = SHF_ALLOC | SHF_WRITE}));
        sections.align(sizeof(uint64_t));
        slot = &module_.symbols.anonymous_label(sections.here());
        slot_contents.push_back(
            {sections.here(), RelocationType::abs64, relocation.symbol, 0, relocation.location});
        sections.grow(sizeof(uint64_t));
      }
      relocation.symbol = slot;
      const bool is_high = relocation.type == RelocationType::gotpcrel32_hi;
      relocation.type = is_high ? RelocationType::rel32_hi : RelocationType::rel32_lo;
    }
    module_.relocations.insert(module_.relocations.end(), slot_contents.begin(), slot_contents.end());
  }

  // Returns the offset of `section` in `merged`.
  static uint64_t merge(OutputSection& merged, const Section& section) {
    Elf64_Shdr& header = merged.header;
    const uint64_t offset = append_section(merged.bytes, section);
    header.sh_flags = (header.sh_flags | section.flags) & (SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR);
    header.sh_entsize = 0;
    header.sh_addralign = std::max(header.sh_addralign, section.alignment);
    if (header.sh_type != section.type) header.sh_type = SHT_PROGBITS;
    return offset;
  }

  void gather_sections() {
    ElfWriter unsorted;
    std::map<std::string_view, uint16_t> by_name;
    for (SectionId id = 0; id < module_.sections.count(); ++id) {
      Section& section = module_.sections[id];
      const auto [entry, is_new] = by_name.emplace(merged_name(section.name), unsorted.count());
      if (is_new) unsorted[unsorted.add(OutputSection::from(section))].name = entry->first;
      placements_.push_back({entry->second, is_new ? 0 : merge(unsorted[entry->second], section)});
    }
    dynsym_ = unsorted.add(".dynsym", SHT_DYNSYM, SHF_ALLOC, 8, sizeof(Elf64_Sym));
    hash_ = unsorted.add(".hash", SHT_HASH, SHF_ALLOC, 4, sizeof(uint32_t));
    dynstr_ = unsorted.add(".dynstr", SHT_STRTAB, SHF_ALLOC, 1);
    const auto is_dynamic = [&](const Relocation& relocation) { return needs_loader(relocation); };
    if (std::any_of(module_.relocations.begin(), module_.relocations.end(), is_dynamic)) {
      rela_ = unsorted.add(".rela.dyn", SHT_RELA, SHF_ALLOC, 8, sizeof(Elf64_Rela));
    }
    dynamic_ = unsorted.add(".dynamic", SHT_DYNAMIC, SHF_ALLOC | SHF_WRITE, 8, sizeof(Elf64_Dyn));
    sort_sections(unsorted);
  }

  void sort_sections(ElfWriter& unsorted) {
    std::vector<std::pair<int, uint16_t>> order;
    for (uint16_t index = 1; index < unsorted.count(); ++index) {
      order.emplace_back(layout_rank(unsorted[index], code_first_), index);
    }
    std::sort(order.begin(), order.end());
    std::vector<uint16_t> new_index(unsorted.count());
    for (const auto& [rank, index] : order) new_index[index] = elf_.add(std::move(unsorted[index]));
    for (Placement& placement : placements_) placement.output = new_index[placement.output];
    for (uint16_t* index : {&dynsym_, &hash_, &dynstr_, &rela_, &dynamic_}) *index = new_index[*index];
  }

  bool needs_loader(const Relocation& relocation) const {
    return module_.sections[relocation.place.section].is_loaded() && !isa::is_pc_relative(relocation.type) &&
           relocation.symbol->is_label() && module_.sections[relocation.symbol->section].is_loaded();
  }

  // A 32-bit address has no relocation of its own against the load address, so it goes by its section.
  void write_dynamic_relocations(ElfSymbols& symbols) {
    std::map<uint16_t, uint64_t> section_symbols;
    elf_[rela_].bytes.clear();
    elf_[rela_].header.sh_link = dynsym_;
    for (const Relocation& relocation : module_.relocations) {
      if (!needs_loader(relocation)) continue;
      uint64_t addend = address_of(*relocation.symbol) + relocation.addend;
      uint64_t info = static_cast<uint64_t>(RelocationType::relative64);
      if (relocation.type != RelocationType::abs64) {
        const uint16_t section = placements_[relocation.symbol->section].output;
        uint64_t& symbol = section_symbols[section];
        if (symbol == 0) symbol = symbols.add_section(section, elf_[section].header.sh_addr);
        info = ELF64_R_INFO(symbol, static_cast<uint32_t>(relocation.type));
        addend -= elf_[section].header.sh_addr;
      }
      append_bytes(elf_[rela_].bytes,
                   Elf64_Rela{address_of(relocation.place), info, static_cast<int64_t>(addend)});
    }
  }

  void write_dynamic_sections() {
    ElfSymbols symbols;
    if (rela_ != 0) write_dynamic_relocations(symbols);
    const uint32_t first_export = symbols.count();
    std::vector<std::string_view> names;
    for (Symbol& symbol : module_.symbols.all()) {
      if (!is_exported(symbol)) continue;
      symbols.add(symbol, placer());
      names.push_back(symbol.name);
    }
    symbols.move_to(elf_[dynsym_], elf_[dynstr_], dynstr_);
    elf_[hash_].bytes = hash_table(names, first_export);
    elf_[hash_].header.sh_link = dynsym_;
    write_dynamic_table();
  }

  void write_dynamic_table() {
    OutputSection& table = elf_[dynamic_];
    table.header.sh_link = dynstr_;
    table.bytes.clear();
    const auto add = [&](int64_t tag, uint64_t value) { append_bytes(table.bytes, Elf64_Dyn{tag, {value}}); };
    if (rela_ != 0) {
      add(DT_RELA, elf_[rela_].header.sh_addr);
      add(DT_RELASZ, elf_[rela_].bytes.size());
      add(DT_RELAENT, sizeof(Elf64_Rela));
    }
    add(DT_SYMTAB, elf_[dynsym_].header.sh_addr);
    add(DT_SYMENT, sizeof(Elf64_Sym));
    add(DT_STRTAB, elf_[dynstr_].header.sh_addr);
    add(DT_STRSZ, elf_[dynstr_].bytes.size());
    add(DT_HASH, elf_[hash_].header.sh_addr);
    add(DT_NULL, 0);
  }

  void apply(const Relocation& relocation) {
    if (needs_loader(relocation)) return;
    const Symbol& symbol = *relocation.symbol;
    // Debug information names LDS variables, which have no symbol.
    if (!symbol.is_label() && module_.sections[relocation.place.section].is_loaded()) {
      if (symbol.state == Symbol::State::lds) {
        fail({}, "'.amdgpu_lds' leaves the place of '{}' to a loader; use -c, or declare it with '.lds'",
             symbol.name);
      }
      if (symbol.binding != Symbol::Binding::weak) fail_undefined(module_.symbols, symbol);
    }
    const Placement& placement = placements_[relocation.place.section];
    relocation.apply(symbol.is_label() ? address_of(symbol) : 0, address_of(relocation.place),
                     &elf_[placement.output].bytes[placement.offset + relocation.place.offset]);
  }

  Module& module_;
  bool code_first_;
  ElfWriter elf_;
  std::vector<Placement> placements_;  // By SectionId.
  uint16_t dynsym_ = 0, hash_ = 0, dynstr_ = 0, rela_ = 0, dynamic_ = 0;
};

}  // namespace

LinkedObject write_loadable(Module& module, bool code_first) { return Linker(module, code_first).link(); }

}  // namespace gcn::as
