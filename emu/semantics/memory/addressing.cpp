#include "emu/semantics/memory/addressing.hpp"

#include <algorithm>
#include <bit>

#include "emu/semantics/memory/operands.hpp"

namespace gcn::emu {
namespace {

using isa::Action;
using isa::Encoding;

// Each of these three completes what `addressing_of` has begun.

void describe_data_share(LaneAddressing& addressing, const isa::Instruction& instruction,
                         const isa::Target& target) {
  const isa::Operation& operation = isa::operation(instruction.op);
  const isa::Memory& memory = operation.memory;
  addressing.form = AddressForm::data_share;
  // Where the sum wraps, a base may be negative.
  if (target.lds_address_wraps) addressing.address_bits = 32;
  const bool updates = memory.action != Action::load && memory.action != Action::store;
  if (target.lds_aligns_addresses || updates || memory.transposed_bits != 0)
    addressing.alignment = std::bit_ceil(memory.bytes);
  addressing.limited_by_m0 = target.lds_limited_by_m0;
  addressing.is_direct &= !instruction.gds && !operation.traits.gds_only && !memory.src2 && !memory.addtid;
  if (!memory.two_address) return;
  const int64_t element_bytes = int64_t{memory.bytes} * (memory.stride64 ? 64 : 1);
  addressing.parts = 2;
  addressing.offsets = {instruction.offset0 * element_bytes, instruction.offset1 * element_bytes};
  addressing.is_direct &= !updates && instruction.offset0 != instruction.offset1;
}

void describe_buffer(LaneAddressing& addressing, const isa::Instruction& instruction,
                     const isa::Target& target) {
  const isa::Memory& memory = isa::operation(instruction.op).memory;
  addressing.base_bits = kDescriptorAddressBits;
  // The size of a format is not known yet, and may make this less.
  if (target.buffer_aligns_addresses && memory.action != Action::atomic)
    addressing.alignment = memory.bytes == 0 ? 4 : std::min<uint8_t>(memory.bytes, 4);
  addressing.is_direct &= !instruction.idxen && !(instruction.addr64 && instruction.offen);
  if (instruction.addr64) {
    // Compilers count on this wrap when they put a negative offset in the descriptor's base.
    addressing.address_bits = kDescriptorAddressBits;
    addressing.vgpr_count = 2;
    return;
  }
  addressing.form = AddressForm::buffer;
  addressing.address_bits = 32;
  addressing.vgpr_count = instruction.offen ? 1 : 0;
  if (instruction.idxen) ++addressing.vgpr;
  addressing.scratch_descriptor = ScratchDescriptorBits::of(target);
}

void describe_scalar(LaneAddressing& addressing, const isa::Memory& memory) {
  if (memory.descriptor) addressing.base_bits = kDescriptorAddressBits;
  if (memory.action != Action::atomic) addressing.alignment = 4;
  addressing.is_direct &=
      memory.action == Action::load && !memory.descriptor && !memory.scratch && !addressing.coherent;
}

bool has_bytes_in_registers(const isa::Instruction& instruction) {
  const isa::Memory& memory = isa::operation(instruction.op).memory;
  return (memory.action == Action::load || memory.action == Action::store ||
          memory.action == Action::atomic) &&
         memory.bytes != 0 && memory.transposed_bits == 0 && !instruction.tfe &&
         (instruction.dst || instruction.data[0]);
}

}  // namespace

LaneAddressing addressing_of(const isa::Instruction& instruction, const StepSettings& settings) {
  const isa::Operation& operation = isa::operation(instruction.op);
  const isa::Memory& memory = operation.memory;
  LaneAddressing addressing{.scalar_offset = ScalarSource::of(instruction.soffset, settings),
                            .offsets = {instruction.offset, 0}};
  if (instruction.address.is_vgpr()) {
    addressing.vgpr_count = instruction.address.dwords;
    addressing.vgpr = vgprs_read_by(instruction.address, settings);
  }
  if (instruction.base.is_scalar()) {
    addressing.base_bits = instruction.base.dwords == 1 ? 32 : 64;
    addressing.base = sgprs_read_by(instruction.base, settings);
  }
  if (memory.action == Action::atomic) addressing.alignment = std::bit_ceil(memory.bytes);
  addressing.coherent = is_coherent(instruction);
  addressing.is_direct = has_bytes_in_registers(instruction);

  switch (operation.family) {
    case Encoding::ds: describe_data_share(addressing, instruction, settings.target); break;
    case Encoding::mubuf:
    case Encoding::mtbuf: describe_buffer(addressing, instruction, settings.target); break;
    case Encoding::smem: describe_scalar(addressing, memory); break;
    case Encoding::scratch:
      addressing.form = AddressForm::private_segment;
      addressing.address_bits = 32;
      break;
    default: break;
  }
  return addressing;
}

bool is_coherent(const isa::Instruction& instruction) {
  return (instruction.glc || instruction.sc1) &&
         isa::operation(instruction.op).memory.action != Action::atomic;
}

}  // namespace gcn::emu
