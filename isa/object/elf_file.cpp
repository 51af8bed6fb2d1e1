#include "isa/object/elf_file.hpp"

#include <fmt/core.h>
#include <gelf.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <memory>

#include "isa/support/bytes.hpp"
#include "isa/support/error.hpp"

namespace gcn::isa {
namespace {

void require_sound(bool condition, std::string_view what) {
  if (!condition) throw InputError(fmt::format("damaged ELF file: bad {}", what));
}

std::string what_else_it_is(const GElf_Ehdr& header) {
  // AMD's first OpenCL driver numbered its GPUs in e_machine, from Tahiti on for GCN. OpenCL 2 had one number
  // for each size of address.
  constexpr unsigned kTahiti = 1021, kLastGpu = 2000, kOpenCl2 = 0xaf5a;
  const unsigned machine = header.e_machine;
  if ((machine >= kTahiti && machine <= kLastGpu) || machine == kOpenCl2 || machine == kOpenCl2 + 1) {
    return "this is a binary of AMD's old OpenCL driver (Catalyst or AMDGPU-PRO). It wraps GCN code in a "
           "format "
           "and a calling convention of its own, which are not supported; build its source for AMDHSA";
  }
  if (machine == EM_AMDGPU && header.e_ident[EI_CLASS] == ELFCLASS32)
    return "this ELF file is for AMD's R600 family, which came before GCN";
  return "this ELF file is not for an AMD GCN GPU";
}

class ElfReader {
 public:
  explicit ElfReader(ElfFile& file) : file_(file), budget_(kMemoryPerFileByte * file.bytes.size()) {
    elf_version(EV_CURRENT);
    elf_.reset(elf_memory(reinterpret_cast<char*>(file.bytes.data()), file.bytes.size()));
  }

  void read() {
    read_header();
    read_sections();
    if (!file_.is_linked) assign_addresses();
    for_each_section(SHT_SYMTAB, &ElfReader::read_symbols);
    for_each_section(SHT_DYNSYM, &ElfReader::read_symbols);
    for_each_section(SHT_RELA, &ElfReader::read_relocations);
    for_each_section(SHT_REL, &ElfReader::read_relocations);
    for_each_section(SHT_NOTE, &ElfReader::read_notes);
  }

 private:
  // Tables that overlap could otherwise make a small file fill all memory.
  static constexpr size_t kMemoryPerFileByte = 32;

  struct SymbolRange {
    size_t first;
    size_t count;
  };

  void spend(size_t bytes) {
    require_sound(bytes <= budget_, "tables, which overlap");
    budget_ -= bytes;
  }

  std::string string_at(size_t table, size_t offset) {
    const char* text = elf_strptr(elf_.get(), table, offset);
    require_sound(text != nullptr, "name");
    spend(std::strlen(text));
    return text;
  }

  void read_header() {
    GElf_Ehdr header;
    require_sound(gelf_getehdr(elf_.get(), &header) != nullptr, "header");
    if (header.e_machine != EM_AMDGPU || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_ident[EI_DATA] != ELFDATA2LSB) {
      throw InputError(what_else_it_is(header));
    }
    require_sound(header.e_type == ET_REL || header.e_type == ET_DYN || header.e_type == ET_EXEC, "type");
    file_.is_linked = header.e_type != ET_REL;
    file_.os_abi = header.e_ident[EI_OSABI];
    file_.abi_version = header.e_ident[EI_ABIVERSION];
    file_.flags = header.e_flags;
  }

  void read_sections() {
    size_t count = 0, names = 0;
    require_sound(elf_getshdrnum(elf_.get(), &count) == 0 && elf_getshdrstrndx(elf_.get(), &names) == 0 &&
                      count > 0 && count < SHN_LORESERVE,
                  "or missing section table");
    headers_.resize(count);
    file_.sections.resize(1);
    for (size_t index = 1; index < count; ++index) {
      GElf_Shdr& header = headers_[index];
      require_sound(gelf_getshdr(elf_getscn(elf_.get(), index), &header) != nullptr, "section header");
      const size_t end = file_.bytes.size();
      const bool in_file = header.sh_offset <= end && header.sh_size <= end - header.sh_offset;
      require_sound(in_file || header.sh_type == SHT_NOBITS, "section, which runs past the end");
      require_sound(std::max({header.sh_size, header.sh_addr, header.sh_addralign}) <= kMaxImageSize,
                    "section size or address");
      if (header.sh_type != SHT_NOBITS) spend(header.sh_size);
      file_.sections.push_back({string_at(names, header.sh_name), header.sh_type, header.sh_flags,
                                header.sh_addr, header.sh_offset, header.sh_size,
                                std::max<uint64_t>(header.sh_addralign, 1), header.sh_entsize});
    }
  }

  void assign_addresses() {
    uint64_t next = 0;
    for (ElfSection& section : file_.sections) section.address = 0;
    for (const bool code : {true, false}) {
      for (ElfSection& section : file_.sections) {
        if (!section.is_loaded() || section.is_executable() != code) continue;
        section.address = round_up(next, std::max<uint64_t>(section.alignment, 4));
        next = section.address + section.size;
      }
    }
  }

  void for_each_section(uint32_t type, void (ElfReader::*reader)(size_t, Elf_Data*)) {
    for (size_t index = 1; index < headers_.size(); ++index) {
      if (headers_[index].sh_type != type || headers_[index].sh_size == 0) continue;
      Elf_Data* data = elf_getdata(elf_getscn(elf_.get(), index), nullptr);
      require_sound(data != nullptr, "section " + file_.sections[index].name);
      (this->*reader)(index, data);
    }
  }

  void read_symbols(size_t section, Elf_Data* data) {
    const size_t first = file_.symbols.size();
    GElf_Sym entry;
    for (int index = 0; gelf_getsym(data, index, &entry) != nullptr; ++index) {
      ElfSymbol symbol{string_at(headers_[section].sh_link, entry.st_name),
                       entry.st_value,
                       entry.st_size,
                       entry.st_shndx,
                       static_cast<uint8_t>(GELF_ST_TYPE(entry.st_info)),
                       static_cast<uint8_t>(GELF_ST_BIND(entry.st_info)),
                       static_cast<uint8_t>(GELF_ST_VISIBILITY(entry.st_other)),
                       first != 0};
      if (file_.is_in_section(symbol) && !file_.is_linked) {
        symbol.address += file_.sections[symbol.section].address;
      }
      file_.symbols.push_back(std::move(symbol));
    }
    symbol_tables_[section] = {first, file_.symbols.size() - first};
  }

  void read_relocations(size_t section, Elf_Data* data) {
    const GElf_Shdr& header = headers_[section];
    // A linked file may keep the relocations that the linker has already applied.
    if (file_.is_linked && !file_.sections[section].is_loaded()) return;
    GElf_Rela full;
    for (int index = 0; gelf_getrela(data, index, &full) != nullptr; ++index) {
      add_relocation(header, {full.r_offset, full.r_info}).addend = full.r_addend;
    }
    GElf_Rel brief;
    for (int index = 0; gelf_getrel(data, index, &brief) != nullptr; ++index) {
      ElfRelocation& relocation = add_relocation(header, brief);
      const uint8_t* field = &file_.content(file_.sections[relocation.section])[relocation.offset];
      const unsigned width = relocation_width(relocation.type);
      if (width >= 4)
        relocation.addend = width == 8 ? load_bytes<int64_t>(field) : load_bytes<int32_t>(field);
    }
  }

  ElfRelocation& add_relocation(const GElf_Shdr& header, const GElf_Rel& entry) {
    const auto type = static_cast<RelocationType>(GELF_R_TYPE(entry.r_info));
    require_sound(GELF_R_TYPE(entry.r_info) == 0 || relocation_width(type) != 0, "relocation type");
    const SymbolRange symbols = symbol_tables_[header.sh_link];
    require_sound(GELF_R_SYM(entry.r_info) < symbols.count, "relocation symbol");
    const size_t index = file_.is_linked ? section_holding(entry.r_offset) : header.sh_info;
    require_sound(index < file_.sections.size(), "relocation address");
    const ElfSection& section = file_.sections[index];
    const uint64_t offset = entry.r_offset - (file_.is_linked ? section.address : 0);
    const size_t size = file_.content(section).size();
    require_sound(offset < size && relocation_width(type) <= size - offset, "relocation address");
    file_.relocations.push_back({type, static_cast<uint16_t>(index), offset,
                                 static_cast<uint32_t>(symbols.first + GELF_R_SYM(entry.r_info)), 0});
    return file_.relocations.back();
  }

  size_t section_holding(uint64_t address) const {
    const auto holds = [&](const ElfSection& section) {
      return section.is_loaded() && section.contains(address);
    };
    return std::find_if(file_.sections.begin(), file_.sections.end(), holds) - file_.sections.begin();
  }

  void read_notes(size_t /*section*/, Elf_Data* data) {
    const auto* bytes = static_cast<const uint8_t*>(data->d_buf);
    GElf_Nhdr header;
    size_t name = 0, content = 0;
    for (size_t next = 0; (next = gelf_getnote(data, next, &header, &name, &content)) != 0;) {
      const auto* owner = reinterpret_cast<const char*>(bytes + name);
      file_.notes.push_back({std::string(owner, strnlen(owner, header.n_namesz)),
                             header.n_type,
                             {bytes + content, bytes + content + header.n_descsz}});
    }
  }

  ElfFile& file_;
  size_t budget_;
  std::unique_ptr<Elf, decltype(&elf_end)> elf_{nullptr, elf_end};
  std::vector<GElf_Shdr> headers_;
  std::map<size_t, SymbolRange> symbol_tables_;
};

}  // namespace

bool ElfSection::is_loaded() const { return (flags & SHF_ALLOC) != 0; }
bool ElfSection::is_executable() const { return (flags & SHF_EXECINSTR) != 0; }
bool ElfSection::is_writable() const { return (flags & SHF_WRITE) != 0; }

std::span<const uint8_t> ElfFile::content(const ElfSection& section) const {
  if (section.type == SHT_NOBITS) return {};
  return std::span(bytes).subspan(section.file_offset, section.size);
}

bool looks_like_elf(std::span<const uint8_t> bytes) {
  return bytes.size() >= SELFMAG && std::memcmp(bytes.data(), ELFMAG, SELFMAG) == 0;
}

ElfFile read_elf(std::vector<uint8_t> bytes) {
  if (!looks_like_elf(bytes)) throw InputError("not an ELF file");
  ElfFile file{.bytes = std::move(bytes)};
  ElfReader(file).read();
  return file;
}

}  // namespace gcn::isa
