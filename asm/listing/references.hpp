// Makes addresses symbolic, so that they are still right after the code has moved.
#pragma once

#include "asm/listing/outline.hpp"
#include "isa/codec/target.hpp"

namespace gcn::listing {

// Adds the labels and fields for relocations, branches and sums with the program counter. `elf` is null for
// raw code. Throws InputError for a relocation that source cannot express.
void resolve_references(Outline& outline, const isa::Target& target, const isa::ElfFile* elf);

}  // namespace gcn::listing
