#pragma once

#include "asm/listing/outline.hpp"
#include "isa/codec/target_id.hpp"

namespace gcn::listing {

// Makes each kernel descriptor a field: an `.amdhsa_kernel` block if one can give its bytes, and else data
// with a symbolic entry point. Call it after resolve_references.
void describe_kernels(Outline& outline, const isa::ElfFile& elf, const isa::TargetId& id);

}  // namespace gcn::listing
