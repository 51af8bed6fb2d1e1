#include "asm/listing/descriptor_text.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "asm/emit/descriptor_settings.hpp"
#include "asm/listing/part_writer.hpp"
#include "isa/object/code_object.hpp"

namespace gcn::listing {
namespace {

using isa::KernelDescriptor;
using Role = as::DescriptorSetting::Role;

constexpr unsigned kEntryWidth = sizeof(int64_t);

// The descriptor keeps only a rounded sum, so this is one of several requests that give it.
std::optional<as::RegisterRequest> register_request(const KernelDescriptor& descriptor,
                                                    const isa::TargetId& id) {
  const bool must_reserve = id.target->generation == isa::Generation::gfx6 ||
                            id.target->scratch_abi == isa::ScratchAbi::architected;
  if (id.target->agprs == isa::AgprFile::unified &&
      descriptor.accum_offset() > descriptor.vgpr_count(*id.target))
    return std::nullopt;
  const bool uses_flat_scratch = descriptor.get(isa::kd::kFlatScratchInit) != 0;
  for (const bool flat_scratch : {uses_flat_scratch, !uses_flat_scratch}) {
    as::RegisterRequest request{descriptor.vgpr_count(*id.target), 0, true, flat_scratch || must_reserve,
                                descriptor.accum_offset()};
    request.sgprs = std::min(descriptor.sgpr_count() - request.extra_sgprs(id), request.sgpr_limit(id));
    KernelDescriptor written = descriptor;
    request.write_to(written, id);
    if (written == descriptor) return request;
  }
  return std::nullopt;
}

// Nothing if the descriptor has bits that no directive sets.
std::optional<std::string> kernel_block(const KernelDescriptor& descriptor, const std::string& name,
                                        const isa::TargetId& id) {
  const std::optional<as::RegisterRequest> request = register_request(descriptor, id);
  if (!request || descriptor.get(isa::kd::kUserSgprCount) < descriptor.enabled_user_sgprs())
    return std::nullopt;
  KernelDescriptor written;
  store_bytes(&written.bytes[KernelDescriptor::kEntryOffsetByte], descriptor.entry_offset());
  request->write_to(written, id);
  std::string text = "\t.amdhsa_kernel " + name + '\n';
  for (const as::DescriptorSetting& setting : as::descriptor_settings()) {
    if (!setting.exists_on(*id.target)) continue;
    uint32_t value = 0;
    switch (setting.role) {
      case Role::field: written.set(setting.field, value = descriptor.get(setting.field)); break;
      case Role::vgprs: value = request->vgprs; break;
      case Role::sgprs: value = request->sgprs; break;
      case Role::accum_offset: value = request->accum_offset; break;
      case Role::reserve_vcc: value = request->reserve_vcc; break;
      case Role::reserve_flat_scratch: value = request->reserve_flat_scratch; break;
      case Role::reserve_xnack_mask: continue;  // The target decides it.
    }
    text.append("\t\t").append(setting.name).append(1, ' ').append(fmt::format_int(value).c_str()) += '\n';
  }
  if (written != descriptor) return std::nullopt;
  return text + "\t.end_amdhsa_kernel\n";
}

class KernelDescriber {
 public:
  KernelDescriber(Outline& outline, const isa::ElfFile& elf, const isa::TargetId& id)
      : outline_(outline), elf_(elf), id_(id) {
    for (const isa::ElfRelocation& relocation : elf.relocations) {
      relocations_[{relocation.section, relocation.offset}] = &relocation;
    }
  }

  void describe(Part& part, Symbol& symbol) {
    const uint64_t offset = symbol.offset, entry_field = offset + KernelDescriptor::kEntryOffsetByte;
    if (part.bytes.size() < offset + KernelDescriptor::kSize) return;
    const auto descriptor = load_bytes<KernelDescriptor>(&part.bytes[offset]);
    if (part.is_code()) part.add_table(offset, offset + KernelDescriptor::kSize);
    part.keep_aligned(offset, std::countr_zero(KernelDescriptor::kSize));
    const std::optional<Place> entry = entry_of(part, symbol, descriptor);
    if (!entry || !entry->part->is_code() || static_cast<uint64_t>(entry->offset) >= entry->part->size())
      return;
    entry->part->keep_aligned(entry->offset, std::countr_zero(KernelDescriptor::kEntryAlignment));

    Symbol* code = code_symbol(*entry, symbol);
    const uint64_t rest = entry_field + kEntryWidth;
    const bool has_room = part.is_free(offset, KernelDescriptor::kEntryOffsetByte) &&
                          part.is_free(rest, offset + KernelDescriptor::kSize - rest);
    std::optional<std::string> block =
        code && has_room ? kernel_block(descriptor, code->name, id_) : std::nullopt;
    if (block && (part.is_free(entry_field, kEntryWidth) || part.fields.erase(entry_field) != 0)) {
      symbol.is_implied = true;
      // The block gives the descriptor the visibility that is stated for the code, and then protects the
      // code.
      code->elf.visibility = symbol.elf.visibility;
      std::string lines = "\n";
      if (&part <= entry->part) write_linkage(*code, lines);  // llvm-mc needs it before the block.
      part.fields[offset] = {KernelDescriptor::kSize, lines + *block};
    } else if (part.is_free(entry_field, kEntryWidth)) {
      const Reference reference = outline_.refer_to(*entry);
      part.fields[entry_field] = {
          kEntryWidth, fmt::format("\t.quad {}+{}-{}\n", reference.name, reference.addend, symbol.name)};
    }
  }

 private:
  std::optional<Place> entry_of(Part& part, const Symbol& symbol, const KernelDescriptor& descriptor) {
    const auto found =
        relocations_.find({symbol.elf.section, symbol.offset + KernelDescriptor::kEntryOffsetByte});
    if (found == relocations_.end()) {
      if (!elf_.is_linked)
        return Place{&part, static_cast<int64_t>(symbol.offset + descriptor.entry_offset())};
      return outline_.place_of(symbol.elf.address + descriptor.entry_offset());
    }
    const isa::ElfRelocation& relocation = *found->second;
    const Symbol& target = outline_.symbols()[relocation.symbol];
    Part* code = outline_.part_of_section(target.elf.section);
    if (code == nullptr || relocation.type != isa::RelocationType::rel64) return std::nullopt;
    return Place{
        code, static_cast<int64_t>(target.offset + relocation.addend - KernelDescriptor::kEntryOffsetByte)};
  }

  // The one whose block would define `descriptor` under the name that it has in the listing.
  static Symbol* code_symbol(const Place& entry, const Symbol& descriptor) {
    const auto bare = [](std::string_view name) {
      return std::string(name.starts_with('"') ? name.substr(1, name.size() - 2) : name);
    };
    for (Symbol* symbol : entry.part->symbols_from(entry.offset)) {
      if (symbol->offset != static_cast<uint64_t>(entry.offset)) break;
      if (bare(symbol->name).append(isa::kDescriptorSuffix) == bare(descriptor.name)) return symbol;
    }
    return nullptr;
  }

  Outline& outline_;
  const isa::ElfFile& elf_;
  const isa::TargetId& id_;
  std::map<std::pair<uint16_t, uint64_t>, const isa::ElfRelocation*> relocations_;
};

}  // namespace

void describe_kernels(Outline& outline, const isa::ElfFile& elf, const isa::TargetId& id) {
  KernelDescriber describer(outline, elf, id);
  for (Part& part : outline.parts()) {
    for (Symbol* symbol : part.symbols) {
      if (symbol->elf.name.ends_with(isa::kDescriptorSuffix)) describer.describe(part, *symbol);
    }
  }
}

}  // namespace gcn::listing
