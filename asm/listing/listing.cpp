#include "asm/listing/listing.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <bit>
#include <set>

#include "asm/emit/output.hpp"
#include "asm/emit/section_syntax.hpp"
#include "asm/listing/descriptor_text.hpp"
#include "asm/listing/metadata_text.hpp"
#include "asm/listing/part_writer.hpp"
#include "asm/listing/references.hpp"
#include "asm/listing/symbol_names.hpp"
#include "asm/listing/version2_text.hpp"
#include "isa/object/code_object.hpp"
#include "isa/object/version2.hpp"

namespace gcn::listing {
namespace {

void write_target(const isa::TargetId& id, Output& out) {
  out.text += fmt::format("\t.amdgcn_target \"{}\"\n", id.to_string());
}

// The assembler refuses what it cannot make again: another runtime's object, or an unknown version.
void write_identity(const isa::ElfFile& elf, const isa::TargetId& id, Output& out) {
  const isa::Runtime runtime = isa::runtime_of(elf);
  if (runtime == isa::Runtime::pal || runtime == isa::Runtime::mesa) {
    const bool is_pal = runtime == isa::Runtime::pal;
    out.text += fmt::format(
        "; The input is an object for {}, which gcnas cannot make.\n\t.amdgcn_target \"amdgcn-{}--{}\"\n",
        is_pal ? "PAL" : "Mesa", is_pal ? "amd-amdpal" : "mesa-mesa3d", id.name());
    return;
  }
  write_target(id, out);
  if (runtime == isa::Runtime::hsa)
    out.text += fmt::format("\t.amdhsa_code_object_version {}\n", isa::version_of(elf));
}

isa::TargetId listed_target(const isa::ElfFile& elf, const Options& options) {
  if (options.target == nullptr) {
    const isa::TargetId own = isa::target_id_of(elf);
    return isa::TargetId(*own.target, own.features.completed_by(options.features));
  }
  const auto own =
      isa::TargetId::from_elf_flags((elf.flags & ~0xffU) | options.target->elf_mach, isa::version_of(elf));
  return isa::TargetId(*options.target, own->features.completed_by(options.features));
}

std::string omitted_sections(Outline& outline, const isa::ElfFile& elf) {
  std::string names;
  for (size_t index = 1; index < elf.sections.size(); ++index) {
    const isa::ElfSection& section = elf.sections[index];
    if (section.type == SHT_PROGBITS && section.name != isa::kRegisterNamesSection &&
        !outline.part_of_section(index))
      names += ' ' + spelled(section.name);
  }
  return names;
}

// Those that are in no section, if they are used or are seen by other objects.
void write_outside_symbols(Outline& outline, const isa::ElfFile& elf, Output& out) {
  std::vector<bool> is_used(elf.symbols.size());
  for (const isa::ElfRelocation& relocation : elf.relocations) {
    if (outline.part_of_section(relocation.section)) is_used[relocation.symbol] = true;
  }
  for (size_t index = 0; index < elf.symbols.size(); ++index) {
    const Symbol& symbol = outline.symbols()[index];
    const isa::ElfSymbol& entry = symbol.elf;
    const bool is_offered = entry.binding != STB_LOCAL && entry.section != SHN_UNDEF && !entry.is_duplicate;
    if (symbol.name.empty() || elf.is_in_section(entry) || !(is_used[index] || is_offered)) continue;
    write_linkage(symbol, out.text);
    if (entry.section == SHN_ABS) {
      out.text += fmt::format("\t.set {}, {:#x}\n", symbol.name, entry.address);
    } else if (entry.section == SHN_COMMON || entry.section == isa::kLdsSectionIndex) {
      out.text += fmt::format("\t{} {}, {}, {}\n", entry.section == SHN_COMMON ? ".comm" : ".amdgpu_lds",
                              symbol.name, entry.size, entry.address);
    }
  }
}

void write_sections(const Outline& outline, bool is_linked, const Options& options, Output& out) {
  uint64_t writable_flags = 0;
  for (const as::SectionFlag& flag : as::kSectionFlags) writable_flags |= flag.bit & ~uint64_t{SHF_GROUP};
  std::set<std::string> seen;
  for (const Part& part : outline.parts()) {
    const isa::ElfSection& section = part.section;
    const uint64_t flags =
        section.flags & writable_flags & ~uint64_t{section.entry_size == 0 ? SHF_MERGE : 0u};
    const std::string name = spelled(section.name);
    const bool is_first = seen.insert(name).second;
    out.text += fmt::format("\n\t.section {},{}{}\n", name,
                            as::section_attributes(flags, section.type, section.entry_size),
                            is_first ? "" : fmt::format(",unique,{}", &part - outline.parts().data()));
    if (is_linked && is_first && section.is_loaded()) {
      out.text += fmt::format("\t.set {}, {:#x}\n",
                              spelled(std::string(as::kAddressHintPrefix) + section.name), section.address);
    }
    if (section.alignment > 1)
      out.text += fmt::format("\t.p2align {}\n", std::countr_zero(section.alignment));
    write_part(outline, part, options, out);
  }
}

void write_note_as_data(const isa::ElfNote& note, Output& out) {
  std::vector<uint8_t> bytes;
  for (const size_t word : {note.owner.size() + 1, note.content.size(), size_t{note.type}}) {
    append_bytes<uint32_t>(bytes, word);
  }
  bytes.insert(bytes.end(), note.owner.begin(), note.owner.end());
  bytes.resize(round_up(bytes.size() + 1, 4));
  bytes.insert(bytes.end(), note.content.begin(), note.content.end());
  bytes.resize(round_up(bytes.size(), 4));
  out.text += "\n\t.section .note,\"a\",@note\n\t.p2align 2\n";
  write_numbers(bytes, out);
}

}  // namespace

void disassemble_raw(std::span<const uint8_t> code, const Options& options, const Sink& sink) {
  const isa::Target& target = options.target ? *options.target : isa::default_target();
  Outline outline(code);
  resolve_references(outline, target, nullptr);
  outline.settle();
  Output out{sink, LineCache(code.size())};
  write_target(isa::TargetId(target, options.features), out);
  write_part(outline, outline.parts().front(), {&target, options.show_encoding}, out);
  out.flush();
}

void disassemble_object(std::vector<uint8_t> file, const Options& options, const Sink& sink) {
  const size_t file_size = file.size();
  const isa::ElfFile elf = isa::read_elf(std::move(file));
  const isa::TargetId id = listed_target(elf, options);
  const isa::Target& target = *id.target;
  const bool is_version2 = isa::version_of(elf) == isa::v2::kVersion;
  Outline outline(elf);
  resolve_references(outline, target, &elf);
  is_version2 ? describe_kernel_headers(outline) : describe_kernels(outline, elf, id);
  outline.settle();
  std::vector<std::optional<std::string>> yaml;
  for (const isa::ElfNote& note : elf.notes) {
    const bool is_metadata = note.type == isa::kMetadataNoteType && note.owner == "AMDGPU";
    yaml.push_back(is_metadata ? metadata_as_yaml(note.content) : std::nullopt);
  }

  Output out{.sink = sink, .lines = LineCache(file_size), .register_names = isa::RegisterNames(elf)};
  if (const std::string names = omitted_sections(outline, elf); !names.empty()) {
    out.text += "; Left out:" + names + '\n';
  }
  write_identity(elf, id, out);
  write_outside_symbols(outline, elf, out);
  write_sections(outline, elf.is_linked, {&target, options.show_encoding}, out);
  for (size_t index = 0; index < yaml.size(); ++index) {
    if (yaml[index]) {
      out.text += "\n\t.amdgpu_metadata\n";
      out.flush();
      sink(*yaml[index]);
      out.text += "\t.end_amdgpu_metadata\n";
    } else if (const auto text = is_version2 ? version2_note_text(elf.notes[index], id) : std::nullopt) {
      out.text += *text;
    } else {
      write_note_as_data(elf.notes[index], out);
    }
  }
  out.flush();
}

}  // namespace gcn::listing
