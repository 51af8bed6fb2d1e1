#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "isa/codec/target.hpp"

namespace gcn::as {

// What `.amdgcn_target` and the ELF flags say: a chip, and how two of its features are set.
struct TargetId {
  // The values of the ELF flags.
  enum class Setting : uint8_t { unsupported, any, off, on };

  const isa::Target* target;
  Setting xnack;
  Setting sram_ecc;

  explicit TargetId(const isa::Target& chip);
  TargetId(const isa::Target& chip, uint32_t elf_flags);
  // "amdgcn-amd-amdhsa--gfx906:sramecc+:xnack-". Throws SourceError, pointing at `text`.
  static TargetId parse(std::string_view text);

  bool may_use_xnack() const { return xnack == Setting::any || xnack == Setting::on; }
  uint32_t elf_flags() const;
  std::string to_string() const;

  bool operator==(const TargetId&) const = default;
};

}  // namespace gcn::as
