#include "asm/emit/layout.hpp"

#include <algorithm>

#include "asm/emit/output.hpp"
#include "isa/support/bytes.hpp"

namespace gcn::as {
namespace {

constexpr uint64_t kPageSize = 0x1000;

uint32_t permissions(const Elf64_Shdr& header) {
  if ((header.sh_flags & SHF_ALLOC) == 0) return 0;
  return PF_R | (header.sh_flags & SHF_WRITE ? PF_W : 0) | (header.sh_flags & SHF_EXECINSTR ? PF_X : 0);
}

uint32_t own_segment_type(const Elf64_Shdr& header) {
  return header.sh_type == SHT_DYNAMIC ? PT_DYNAMIC : header.sh_type == SHT_NOTE ? PT_NOTE : PT_NULL;
}

size_t count_segments(ElfWriter& elf) {
  size_t count = 0;
  for (size_t index = 1; index < elf.count() && permissions(elf[index].header) != 0; ++index) {
    count += permissions(elf[index].header) != permissions(elf[index - 1].header);
    count += own_segment_type(elf[index].header) != PT_NULL;
  }
  return count;
}

uint64_t choose_address(const OutputSection& section, SymbolTable& symbols, uint64_t free, bool starts_page) {
  const uint64_t lowest = starts_page ? round_up(free, kPageSize) : free;
  uint64_t address = starts_page ? lowest + free % kPageSize : lowest;
  const Symbol* hint = symbols.find(std::string(kAddressHintPrefix) + section.name);
  if (hint != nullptr && hint->state == Symbol::State::constant &&
      hint->value >= static_cast<int64_t>(lowest)) {
    address = hint->value;
  }
  address = round_up(address, section.header.sh_addralign);
  require_output_fits(address + section.bytes.size());
  return address;
}

}  // namespace

std::string_view merged_name(std::string_view name) {
  for (const std::string_view family : {".text", ".rodata", ".data.rel.ro", ".data", ".bss"}) {
    if (is_in_family(name, family)) return family;
  }
  return name;
}

int layout_rank(const OutputSection& section, bool code_first) {
  const Elf64_Shdr& header = section.header;
  switch (permissions(header)) {
    case 0: return 10;
    case PF_R: return header.sh_type == SHT_NOTE ? 1 : header.sh_type != SHT_PROGBITS ? 2 : 3;
    case PF_R | PF_X: return code_first ? 0 : 4;
    case PF_R | PF_X | PF_W: return 5;
    default:
      if (section.name == ".data.rel.ro" || header.sh_type == SHT_DYNAMIC) return 6;
      return section.name == ".got" ? 7 : header.sh_type != SHT_NOBITS ? 8 : 9;
  }
}

std::vector<Elf64_Phdr> lay_out(ElfWriter& elf, SymbolTable& symbols, bool code_first) {
  std::vector<Elf64_Phdr> loads, others;
  uint64_t free_offset = sizeof(Elf64_Ehdr) + count_segments(elf) * sizeof(Elf64_Phdr);
  uint64_t free_address = code_first ? 0 : free_offset;
  for (size_t index = 1; index < elf.count() && permissions(elf[index].header) != 0; ++index) {
    OutputSection& section = elf[index];
    Elf64_Shdr& header = section.header;
    const bool starts_segment = permissions(header) != permissions(elf[index - 1].header);
    header.sh_addr = choose_address(section, symbols, free_address, starts_segment && index > 1);
    free_address = section.end_address();
    if (starts_segment) {
      const bool holds_headers = index == 1 && !code_first;
      const uint64_t address = holds_headers ? 0 : header.sh_addr;
      const uint64_t offset = holds_headers ? 0 : free_offset + (address - free_offset) % kPageSize;
      loads.push_back({PT_LOAD, permissions(header), offset, address, address, 0, 0, kPageSize});
    }
    Elf64_Phdr& load = loads.back();
    header.sh_offset = load.p_offset + header.sh_addr - load.p_vaddr;
    load.p_memsz = free_address - load.p_vaddr;
    if (header.sh_type != SHT_NOBITS) load.p_filesz = load.p_memsz;
    free_offset = load.p_offset + load.p_filesz;
    if (const uint32_t type = own_segment_type(header)) {
      others.push_back({type, permissions(header), header.sh_offset, header.sh_addr, header.sh_addr,
                        section.bytes.size(), section.bytes.size(), header.sh_addralign});
    }
  }
  loads.insert(loads.end(), others.begin(), others.end());
  return loads;
}

}  // namespace gcn::as
