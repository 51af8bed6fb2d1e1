// The headers and notes of code object version 2, as directives.
#pragma once

#include <optional>
#include <string>

#include "asm/listing/outline.hpp"
#include "isa/codec/target_id.hpp"

namespace gcn::listing {

// Makes each kernel's header an `.amd_kernel_code_t` block, unless it has bits that no field sets.
void describe_kernel_headers(Outline& outline);

// Nothing if no directive gives the note's bytes.
std::optional<std::string> version2_note_text(const isa::ElfNote& note, const isa::TargetId& id);

}  // namespace gcn::listing
