#include "asm/emit/elf_writer.hpp"

#include <algorithm>

#include "isa/object/code_object.hpp"
#include "isa/support/bytes.hpp"

namespace gcn::as {
namespace {

constexpr uint64_t kMostFileAlignment = 4096;

uint8_t elf_binding(const Symbol& symbol) {
  if (symbol.binding == Symbol::Binding::weak) return STB_WEAK;
  return symbol.is_local() ? STB_LOCAL : STB_GLOBAL;
}

uint64_t file_size(const OutputSection& section) {
  return section.header.sh_type == SHT_NOBITS ? 0 : section.bytes.size();
}

Elf64_Ehdr file_header(const Module& module, uint16_t file_type) {
  const auto abi_version = static_cast<uint8_t>(module.version - isa::kAbiVersionBias);
  return {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT,
                      isa::kOsAbiAmdHsa, abi_version},
          .e_type = file_type,
          .e_machine = EM_AMDGPU,
          .e_version = EV_CURRENT,
          .e_flags = module.target.elf_flags(module.version),
          .e_ehsize = sizeof(Elf64_Ehdr),
          .e_shentsize = sizeof(Elf64_Shdr)};
}

}  // namespace

OutputSection OutputSection::from(Section& section) {
  return {section.name,
          {.sh_type = section.type,
           .sh_flags = section.flags,
           .sh_addralign = section.alignment,
           .sh_entsize = section.entry_size},
          std::move(section.bytes)};
}

bool is_listed(const Symbol& symbol) {
  if (symbol.is_relocated) return true;
  if (symbol.is_unlisted || symbol.state == Symbol::State::formula) return false;
  if (symbol.binding >= Symbol::Binding::global) return true;
  return symbol.is_defined() && !symbol.is_temporary();
}

uint32_t ElfSymbols::add(std::string_view name, Elf64_Sym entry) {
  if (!name.empty()) {
    entry.st_name = strings_.size();
    append_c_string(strings_, name);
  }
  append_bytes(entries_, entry);
  if (ELF64_ST_BIND(entry.st_info) == STB_LOCAL) local_count_ = count();
  return count() - 1;
}

uint32_t ElfSymbols::add_section(uint16_t index, uint64_t address) {
  return add("", {.st_info = STT_SECTION, .st_shndx = index, .st_value = address});
}

void ElfSymbols::add(Symbol& symbol, const Place& place) {
  Elf64_Sym entry{.st_info = static_cast<uint8_t>(ELF64_ST_INFO(elf_binding(symbol), symbol.type)),
                  .st_other = symbol.visibility,
                  .st_size = symbol.size};
  if (symbol.is_label()) {
    std::tie(entry.st_shndx, entry.st_value) = place(symbol);
  } else if (symbol.is_defined()) {
    entry.st_shndx = symbol.state == Symbol::State::lds ? isa::kLdsSectionIndex : SHN_ABS;
    entry.st_value = symbol.value;
  }
  symbol.table_index = add(symbol.name, entry);
}

void ElfSymbols::add_all(Module& module, const Place& place) {
  if (!module.source_name.empty()) add(module.source_name, {.st_info = STT_FILE, .st_shndx = SHN_ABS});
  for (const bool local : {true, false}) {
    for (Symbol& symbol : module.symbols.all()) {
      if (symbol.is_local() == local && is_listed(symbol)) add(symbol, place);
    }
  }
}

void ElfSymbols::move_to(OutputSection& table, OutputSection& strings, uint32_t strings_index) {
  table.header.sh_link = strings_index;
  table.header.sh_info = local_count_;
  table.bytes = std::move(entries_);
  strings.bytes = std::move(strings_);
}

uint16_t ElfWriter::add(OutputSection section) {
  sections_.push_back(std::move(section));
  return count() - 1;
}

uint16_t ElfWriter::add(std::string name, uint32_t type, uint64_t flags, uint64_t alignment,
                        uint64_t entry_size) {
  return add({std::move(name),
              {.sh_type = type, .sh_flags = flags, .sh_addralign = alignment, .sh_entsize = entry_size}});
}

uint16_t ElfWriter::add_symbol_table(ElfSymbols symbols) {
  const uint16_t table = add(".symtab", SHT_SYMTAB, 0, 8, sizeof(Elf64_Sym));
  const uint16_t strings = add(".strtab", SHT_STRTAB, 0, 1);
  symbols.move_to(sections_[table], sections_[strings], strings);
  return table;
}

void ElfWriter::name_sections() {
  std::vector<uint8_t>& names = sections_[add(".shstrtab", SHT_STRTAB, 0, 1)].bytes;
  for (OutputSection& section : sections_) {
    section.header.sh_name = names.size();
    append_c_string(names, section.name);
  }
}

// Returns the offset after the last.
uint64_t ElfWriter::place_sections(uint64_t first_offset) {
  uint64_t next = first_offset;
  for (size_t index = 1; index < sections_.size(); ++index) {
    Elf64_Shdr& header = sections_[index].header;
    header.sh_size = sections_[index].bytes.size();
    if (header.sh_offset == 0)
      header.sh_offset = round_up(next, std::min(header.sh_addralign, kMostFileAlignment));
    if (header.sh_type != SHT_NOBITS) next = header.sh_offset + header.sh_size;
  }
  return next;
}

std::vector<uint8_t> ElfWriter::write(const Module& module, uint16_t file_type,
                                      std::span<const Elf64_Phdr> segments) {
  name_sections();
  Elf64_Ehdr header = file_header(module, file_type);
  if (!segments.empty()) {
    header.e_phoff = sizeof header;
    header.e_phentsize = sizeof(Elf64_Phdr);
    header.e_phnum = segments.size();
  }
  header.e_shoff = round_up(place_sections(sizeof header + segments.size_bytes()), 8);
  header.e_shnum = count();
  header.e_shstrndx = count() - 1;

  std::vector<uint8_t> file;
  file.reserve(header.e_shoff + count() * sizeof(Elf64_Shdr));
  append_bytes(file, header);
  for (const Elf64_Phdr& segment : segments) append_bytes(file, segment);
  for (OutputSection& section : sections_) {
    if (file_size(section) == 0) continue;
    file.resize(section.header.sh_offset);
    const std::vector<uint8_t> bytes = std::move(section.bytes);  // Freed as the file grows.
    file.insert(file.end(), bytes.begin(), bytes.end());
  }
  file.resize(header.e_shoff);
  for (const OutputSection& section : sections_) append_bytes(file, section.header);
  return file;
}

}  // namespace gcn::as
