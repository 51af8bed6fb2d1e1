// The directives of code object version 2, as LLVM had them up to release 14.
#include <set>
#include <utility>

#include "asm/directives/directive.hpp"
#include "asm/emit/notes.hpp"
#include "asm/source/loose_yaml.hpp"
#include "isa/support/text.hpp"

namespace gcn::as {
namespace {

namespace v2 = isa::v2;

constexpr uint32_t kRuntimeMetadataNote = 8;

void use_version2(Pass& pass) {
  if (!pass.kernels.empty()) fail({}, "this belongs to code object version 2, which has no '.amdhsa_kernel'");
  pass.state_version(v2::kVersion);
}

uint32_t read_version_part(Pass& pass) { return pass.parser.constant("the version", 0, UINT32_MAX); }

void add_version_note(Pass& pass) {
  use_version2(pass);
  const uint32_t major_number = read_version_part(pass);
  pass.parser.expect(',');
  std::string content(sizeof(uint64_t), '\0');
  store_bytes(content.data(), std::array{major_number, read_version_part(pass)});
  append_note(pass.sections, v2::kNoteOwner, v2::kVersionNote, content);
}

// LLVM does not compare these notes with the target, so sources exist that name one chip and serve several.
void follow_note(Pass& pass, isa::TargetId id) {
  if (pass.options.target != nullptr || pass.target_is_stated) id = isa::TargetId(*id.target);
  if (const std::optional<std::string> conflict = conflict_with_target(pass, id))
    return pass.reporter.warning(std::string_view(), *conflict);
  adopt_target(pass, id);
}

void add_isa_note(Pass& pass) {
  use_version2(pass);
  Parser& parser = pass.parser;
  v2::IsaNote note{pass.target.v2_version()};
  if (!parser.at_end()) {
    for (uint32_t* part : {&note.version.major_number, &note.version.minor_number, &note.version.stepping}) {
      *part = read_version_part(pass);
      parser.expect(',');
    }
    note.vendor = parser.string();
    parser.expect(',');
    note.architecture = parser.string();
    if (std::max(note.vendor.size(), note.architecture.size()) >= UINT16_MAX)
      fail({}, "a name here is too long");
    const std::optional<isa::TargetId> id = isa::TargetId::from_v2_version(note.version);
    if (!id) fail({}, "no supported GPU has this version; gfx803 is 8, 0, 3");
    follow_note(pass, *id);
    if (note.version == pass.target.version()) note.version = pass.target.v2_version();
  }
  append_note(pass.sections, v2::kNoteOwner, v2::kIsaNote, note.encode());
}

void add_isa_name_note(Pass& pass) {
  use_version2(pass);
  const isa::TargetId id = read_target_id(pass);
  const std::string_view quoted = pass.parser.last();
  follow_note(pass, id);
  append_note(pass.sections, v2::kNoteOwner, v2::kIsaNameNote, quoted.substr(1, quoted.size() - 2));
}

void mark_kernel(Pass& pass) {
  use_version2(pass);
  pass.symbols[pass.parser.name()].type = v2::kKernelSymbolType;
  pass.registers.restart_kernel_counts(pass.symbols);
}

void open_header(Pass& pass) {
  if (pass.open_header) fail({}, "the last '.amd_kernel_code_t' has no '.end_amd_kernel_code_t'");
  pass.open_header = {v2::KernelHeader::defaults(pass.target.version()), pass.here()};
  use_version2(pass);
}

void close_header(Pass& pass) {
  if (!pass.open_header) fail({}, "there is no '.amd_kernel_code_t' for this to end");
  const OpenHeader open = *std::exchange(pass.open_header, std::nullopt);
  pass.headers.push_back({{}, open.location, &pass.symbols.anonymous_label(pass.sections.here())});
  pass.sections.append(open.header.bytes);
}

void add_yaml_note(Pass& pass, std::string_view closer, uint32_t type) {
  read_yaml_block(pass, {&closer, 1}, [&](const Block& block) {
    use_version2(pass);
    const std::string yaml = tighten_yaml(block.text);
    v2::decode_metadata(yaml);
    std::string content = "---\n";
    for (const std::string_view line : split(yaml, '\n')) {
      if (!trim(line).empty()) content.append(line) += '\n';
    }
    append_note(pass.sections, v2::kNoteOwner, type, content + "...\n");
  });
}

template <Symbol::Binding Binding>
void declare_variable(Pass& pass) {
  use_version2(pass);
  Symbol& symbol = pass.symbols[pass.parser.name()];
  symbol.type = STT_OBJECT;
  symbol.binding = Binding;
}

constexpr Directive kVersion2Directives[] = {
    {".hsa_code_object_version", add_version_note},
    {".hsa_code_object_isa", add_isa_note},
    {".amd_amdgpu_isa", add_isa_name_note},
    {".amdgpu_hsa_kernel", mark_kernel},
    {".amd_kernel_code_t", open_header},
    {".end_amd_kernel_code_t", close_header},
    {".amd_amdgpu_hsa_metadata",
     [](Pass& pass) { add_yaml_note(pass, ".end_amd_amdgpu_hsa_metadata", v2::kMetadataNote); }},
    // As in LLVM 5 and 4.
    {".amdgpu_code_object_metadata",
     [](Pass& pass) { add_yaml_note(pass, ".end_amdgpu_code_object_metadata", v2::kMetadataNote); }},
    {".amdgpu_runtime_metadata",
     [](Pass& pass) { add_yaml_note(pass, ".end_amdgpu_runtime_metadata", kRuntimeMetadataNote); }},
    {".end_amd_amdgpu_hsa_metadata",
     [](Pass&) { fail({}, "there is no '.amd_amdgpu_hsa_metadata' for this to end"); }},
    // LLVM 3.8 had sections and bindings of its own.
    {".hsatext", [](Pass& pass) { pass.sections.select(".text"); }},
    {".hsadata_global_agent", [](Pass& pass) { pass.sections.select(".data"); }},
    {".hsadata_global_program", [](Pass& pass) { pass.sections.select(".data"); }},
    {".hsarodata_readonly_agent", [](Pass& pass) { pass.sections.select(".rodata"); }},
    {".amdgpu_hsa_module_global", declare_variable<Symbol::Binding::local>},
    {".amdgpu_hsa_program_global", declare_variable<Symbol::Binding::global>},
};

}  // namespace

void set_in_header(Pass& pass, std::string_view name) {
  // Its bytes became reserved, and LLVM drops the value too.
  if (name == "max_scratch_backing_memory_byte_size") return static_cast<void>(pass.parser.constant());
  const v2::HeaderField* field = v2::find_header_field(name);
  if (field == nullptr) {
    std::vector<std::string_view> names;
    for (const v2::HeaderField& each : v2::header_fields())
      names.insert(names.end(), {each.name, each.other_name});
    fail(name, "amd_kernel_code_t has no field '{}'{}", name, did_you_mean(name, names));
  }
  const int64_t value = pass.parser.constant();
  const uint64_t magnitude = value < 0 && field->is_signed ? ~value * uint64_t{2} : value;
  if (magnitude > field->mask())
    fail(pass.parser.last(), "{} must be from 0 to {}, not {}", name, field->mask(), value);
  if (field->name == "enable_wavefront_size32" && value != 0)
    fail(name, "these chips have waves of 64 lanes only");
  pass.parser.expect_end();
  pass.open_header->header.set(*field, value);
}

void check_kernel_headers(Pass& pass) {
  if (pass.headers.empty()) return;
  std::set<std::pair<SectionId, int64_t>> kernels;
  for (const Symbol& symbol : pass.symbols.all()) {
    if (symbol.type == v2::kKernelSymbolType && symbol.is_label())
      kernels.emplace(symbol.section, symbol.value);
  }
  for (const Deferred& header : pass.headers) {
    if (!kernels.contains({header.symbol->section, header.symbol->value})) {
      pass.reporter.warning(header.location,
                            "this is no kernel's header: put a label just before it, and name "
                            "that with '.amdgpu_hsa_kernel'");
    } else if (header.symbol->value % v2::KernelHeader::kSize != 0) {
      pass.reporter.warning(header.location,
                            "a GPU needs this on a 256-byte boundary; put '.p2align 8' before the label");
    }
  }
}

std::span<const Directive> version2_directives() { return kVersion2Directives; }

}  // namespace gcn::as
