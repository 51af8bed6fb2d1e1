#pragma once

#include <span>
#include <string_view>

#include "isa/codec/target_id.hpp"
#include "isa/object/descriptor.hpp"

// The directives of an `.amdhsa_kernel` block, for the assembler and the disassembler alike.
namespace gcn::as {

inline constexpr std::string_view kSettingPrefix = ".amdhsa_";

struct DescriptorSetting {
  // The others go into RegisterRequest, and their field gives only their range.
  enum class Role : uint8_t {
    field,
    vgprs,
    sgprs,
    accum_offset,
    reserve_vcc,
    reserve_flat_scratch,
    reserve_xnack_mask
  };

  std::string_view name;
  isa::DescriptorField field;
  isa::Generation since = isa::Generation::gfx6;
  Role role = Role::field;
  isa::Generation until = isa::Generation::gfx950;

  bool exists_on(const isa::Target& target) const {
    return target.generation >= since && target.generation <= until;
  }
};

std::span<const DescriptorSetting> descriptor_settings();

struct RegisterRequest {
  unsigned vgprs = 0;
  unsigned sgprs = 0;
  bool reserve_vcc = true;
  bool reserve_flat_scratch = true;
  unsigned accum_offset = 0;

  // What is allocated beyond the numbered SGPRs.
  unsigned extra_sgprs(const isa::TargetId& id) const;
  // The largest value that `sgprs` may have.
  unsigned sgpr_limit(const isa::TargetId& id) const;
  void write_to(isa::KernelDescriptor& descriptor, const isa::TargetId& id) const;
};

}  // namespace gcn::as
