#include "asm/listing/version2_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "isa/object/version2.hpp"
#include "isa/support/error.hpp"
#include "isa/support/text.hpp"

namespace gcn::listing {
namespace {

namespace v2 = isa::v2;

std::optional<std::string> header_block(const v2::KernelHeader& header) {
  v2::KernelHeader written;
  std::string text = "\t.amd_kernel_code_t\n";
  for (const v2::HeaderField& field : v2::header_fields()) {
    // The assembler refuses waves of 32 lanes.
    if (field.name != "enable_wavefront_size32") written.set(field, header.get(field));
    text += fmt::format("\t\t{} = {}\n", field.name, header.get(field));
  }
  return written == header ? std::optional(text + "\t.end_amd_kernel_code_t\n") : std::nullopt;
}

// Whether the assembler keeps it as it is, in a string or a block.
bool is_plain_text(std::string_view text) {
  const auto holds = [&](std::string_view part) { return text.find(part) != text.npos; };
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; }) &&
         std::ranges::none_of(std::array{";", "//", "/*", "\"", ".end_", ".END_"}, holds);
}

bool is_plain_string(std::string_view text) { return is_plain_text(text) && text.find('\\') == text.npos; }

std::optional<std::string> isa_note_text(const isa::ElfNote& note, const isa::TargetId& id) {
  const std::optional<v2::IsaNote> isa = v2::IsaNote::decode(note.content);
  if (!isa || isa->encode() != note.text() || isa->version != id.v2_version() ||
      !is_plain_string(isa->vendor) || !is_plain_string(isa->architecture)) {
    return std::nullopt;
  }
  return fmt::format("\t.hsa_code_object_isa {},{},{},\"{}\",\"{}\"\n", isa->version.major_number,
                     isa->version.minor_number, isa->version.stepping, isa->vendor, isa->architecture);
}

std::optional<std::string> isa_name_text(std::string_view name, const isa::TargetId& id) try {
  if (!name.starts_with("amdgcn-") || !is_plain_string(name) || !isa::TargetId::parse(name).runs_on(id))
    return std::nullopt;
  return fmt::format("\t.amd_amdgpu_isa \"{}\"\n", name);
} catch (const InputError&) {
  return std::nullopt;
}

std::optional<std::string> old_metadata_text(std::string_view yaml) try {
  constexpr std::string_view kStart = "---\n", kEnd = "\n...\n";
  if (yaml.size() <= kStart.size() + kEnd.size() || !yaml.starts_with(kStart) || !yaml.ends_with(kEnd))
    return std::nullopt;
  for (const std::string_view line :
       split(yaml.substr(kStart.size(), yaml.size() - kStart.size() - kEnd.size()), '\n')) {
    const std::string_view content = trim(line);
    if (!is_plain_text(line) || content.empty() || content == "---" || content == "...") return std::nullopt;
  }
  v2::decode_metadata(yaml);
  return fmt::format("\t.amd_amdgpu_hsa_metadata\n{}\t.end_amd_amdgpu_hsa_metadata\n", yaml);
} catch (const isa::YamlError&) {
  return std::nullopt;
}

}  // namespace

void describe_kernel_headers(Outline& outline) {
  constexpr unsigned kSize = v2::KernelHeader::kSize;
  for (Part& part : outline.parts()) {
    for (const Symbol* symbol : part.symbols) {
      const uint64_t offset = symbol->offset;
      if (symbol->elf.type != v2::kKernelSymbolType || part.bytes.size() < offset + kSize) continue;
      part.keep_aligned(offset, std::countr_zero(kSize));
      const std::optional<std::string> block =
          header_block(load_bytes<v2::KernelHeader>(&part.bytes[offset]));
      if (block && part.is_free(offset, kSize)) part.fields[offset] = {kSize, *block};
    }
  }
}

std::optional<std::string> version2_note_text(const isa::ElfNote& note, const isa::TargetId& id) {
  if (note.owner != v2::kNoteOwner) return std::nullopt;
  if (note.type == v2::kVersionNote && note.content.size() == sizeof(uint64_t)) {
    const auto [major_number, minor_number] = load_bytes<std::array<uint32_t, 2>>(note.content.data());
    return fmt::format("\t.hsa_code_object_version {},{}\n", major_number, minor_number);
  }
  if (note.type == v2::kIsaNote) return isa_note_text(note, id);
  if (note.type == v2::kIsaNameNote) return isa_name_text(note.text(), id);
  return note.type == v2::kMetadataNote ? old_metadata_text(note.text()) : std::nullopt;
}

}  // namespace gcn::listing
