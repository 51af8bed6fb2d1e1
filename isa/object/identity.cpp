#include "isa/object/identity.hpp"

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>

#include "isa/object/version2.hpp"
#include "isa/support/error.hpp"

namespace gcn::isa {
namespace {

constexpr uint8_t kOsAbiAmdPal = 65;
constexpr uint8_t kOsAbiMesa = 66;

}  // namespace

Runtime runtime_of(const ElfFile& elf) {
  if (elf.os_abi == kOsAbiAmdHsa) return Runtime::hsa;
  if (elf.os_abi == kOsAbiAmdPal) return Runtime::pal;
  // Older Mesa objects name no OS, and keep their kernels' settings in this section.
  if (elf.os_abi == kOsAbiMesa || std::ranges::count(elf.sections, ".AMDGPU.config", &ElfSection::name) != 0)
    return Runtime::mesa;
  if (elf.os_abi != ELFOSABI_NONE)
    throw InputError(fmt::format("its OS ABI ({}) is not that of AMDHSA, PAL or Mesa", elf.os_abi));
  const bool has_old_kernel = std::ranges::count(elf.symbols, v2::kKernelSymbolType, &ElfSymbol::type) != 0;
  return has_old_kernel ? Runtime::hsa : Runtime::none;
}

unsigned version_of(const ElfFile& elf) {
  return runtime_of(elf) == Runtime::hsa ? elf.abi_version + kAbiVersionBias : kDefaultCodeObjectVersion;
}

TargetId target_id_of(const ElfFile& elf) {
  if (const std::optional<TargetId> id = TargetId::from_elf_flags(elf.flags, version_of(elf)))
    return runtime_of(elf) == Runtime::hsa ? *id : TargetId(*id->target);
  for (const ElfNote& note : elf.notes) {
    if (note.owner != v2::kNoteOwner || note.type != v2::kIsaNote) continue;
    const std::optional<v2::IsaNote> isa = v2::IsaNote::decode(note.content);
    if (!isa) throw InputError("the note that names its GPU is damaged");
    if (const std::optional<TargetId> id = TargetId::from_v2_version(isa->version)) return *id;
    throw InputError(fmt::format("its note names the ISA {}.{}.{}, which is no supported GPU",
                                 isa->version.major_number, isa->version.minor_number,
                                 isa->version.stepping));
  }
  throw InputError(
      fmt::format("its ELF flags ({:#x}) name no supported GPU; see 'gcnemu devices'", elf.flags));
}

}  // namespace gcn::isa
