// What makes an instruction illegal although it can be encoded. The assembler refuses these, and the
// disassembler writes them as data.
#pragma once

#include <cstdint>
#include <optional>

#include "isa/codec/instruction.hpp"
#include "isa/codec/variant.hpp"

namespace gcn::isa {

enum class Rule : uint8_t {
  // One operand.
  operand_kind,
  operand_width,
  operand_modifier,
  alignment,
  vector_alignment,
  // Several.
  two_literals,
  constant_bus,
  mixed_files,
  partial_overlap,
  scratch_address,
  // Modifiers and small fields.
  needs_gds,
  needs_lds,
  addr64_with_index,
  lds_with_tfe,
  offset_range,
  atomic_dmask,
  gather_dmask,
  packed_gather_with_tfe,
  accumulator_select,
  dpp_control,
  reserved_value,
};

struct Violation {
  Rule rule;
  Slot slot = Slot::dst;  // The operand at fault, if one is.
};

bool is_accepted(const Accepts& accepts, const Operand& operand);

// An operand that starts at an odd VGPR or AGPR, where the chip wants an even one.
std::optional<Slot> misaligned_vector_operand(const Target& target, const Instruction& instruction);

// The widths that an image's address may have: bit n for n registers.
unsigned image_address_widths(const Operation& operation);

// Checks operands in written order, then the rules that span several.
std::optional<Violation> find_violation(const Target& target, const Variant& variant,
                                        const Instruction& instruction);

}  // namespace gcn::isa
