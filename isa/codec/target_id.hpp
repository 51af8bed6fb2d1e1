// A target with the settings of its features, as in gfx906:sramecc+:xnack-, and which code runs where.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/codec/target.hpp"

namespace gcn::isa {

// The values are those of the ELF flags, from code object version 4 on.
enum class FeatureSetting : uint8_t { unsupported, any, off, on };

struct TargetFeatures {
  FeatureSetting xnack = FeatureSetting::any;
  FeatureSetting sram_ecc = FeatureSetting::any;

  // As llvm-mc's -mattr has them: "-xnack,+sramecc". Throws InputError.
  static TargetFeatures parse_attributes(std::string_view list);
  // These, with `others` for those that are left open.
  TargetFeatures completed_by(const TargetFeatures& others) const;
  // Whether one has a feature on that the other has off.
  bool contradicts(const TargetFeatures& other) const;

  bool operator==(const TargetFeatures&) const = default;
};

// 9, 0 and 6 for gfx906.
struct IsaVersion {
  uint32_t major_number = 0;
  uint32_t minor_number = 0;
  uint32_t stepping = 0;

  bool operator==(const IsaVersion&) const = default;
};

struct TargetId {
  const Target* target;
  TargetFeatures features;

  // Features that the chip lacks become `unsupported`.
  explicit TargetId(const Target& chip, const TargetFeatures& wanted = {});
  // "gfx906:xnack-", perhaps after "amdgcn-amd-amdhsa--"; or an older spelling: "gfx906+xnack", "gfx901".
  // Throws InputError.
  static TargetId parse(std::string_view text);
  // Nothing if the flags name no target.
  static std::optional<TargetId> from_elf_flags(uint32_t flags, unsigned object_version);
  // Code object version 2 gives a gfx9 chip with XNACK the next, odd, stepping.
  static std::optional<TargetId> from_v2_version(const IsaVersion& version);

  // Such as gfx9-generic, whose code runs on several chips.
  bool is_generic() const;
  // Whether code that was built for this id runs on `device`.
  bool runs_on(const TargetId& device) const;
  bool may_use_xnack() const {
    return features.xnack == FeatureSetting::any || features.xnack == FeatureSetting::on;
  }

  IsaVersion version() const;
  IsaVersion v2_version() const;
  uint32_t elf_flags(unsigned object_version) const;
  // "gfx906:xnack-"
  std::string name() const;
  // "amdgcn-amd-amdhsa--gfx906:xnack-"
  std::string to_string() const;

  bool operator==(const TargetId&) const = default;
};

// Each has what all of its chips share, and the size of the first of them.
const std::vector<Target>& generic_targets();

}  // namespace gcn::isa
