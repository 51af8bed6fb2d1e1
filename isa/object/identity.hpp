// What an AMDGPU ELF file is: for which runtime, of which version and for which chip.
#pragma once

#include <string_view>

#include "isa/codec/target_id.hpp"
#include "isa/object/elf_file.hpp"

namespace gcn::isa {

inline constexpr unsigned kOldestCodeObjectVersion = 2;
inline constexpr unsigned kDefaultCodeObjectVersion = 5;
inline constexpr unsigned kNewestCodeObjectVersion = 6;
inline constexpr unsigned kFirstVersionWithGenericTargets = 6;
inline constexpr unsigned kAbiVersionBias = 2;  // The ELF header holds the version less this.

enum class Runtime : uint8_t {
  hsa,
  none,  // Plain code, as llvm-mc writes with a bare triple.
  pal,
  mesa,
};

// Throws InputError for an OS ABI that no AMD runtime has.
Runtime runtime_of(const ElfFile& elf);
// It may be one that is not supported. Files for other runtimes than AMDHSA count as the default version.
unsigned version_of(const ElfFile& elf);
// From the ELF flags, or else from a note of version 2. Throws InputError for any other GPU.
TargetId target_id_of(const ElfFile& elf);

}  // namespace gcn::isa
