#include "emu/semantics/memory/buffer_addressing.hpp"

#include <algorithm>
#include <bit>

namespace gcn::emu {

BufferOperands::BufferOperands(const isa::Instruction& instruction, const StepSettings& settings)
    : target(settings.target),
      has_format(isa::operation(instruction.op).memory.components != 0),
      typed(isa::operation(instruction.op).family == isa::Encoding::mtbuf),
      idxen(instruction.idxen && !instruction.addr64),
      index_vgpr(vgprs_read_by(instruction.address, settings)),
      addressing(addressing_of(instruction, settings)) {}

BufferAddressing::BufferAddressing(const BufferOperands& operands, const Wave& wave)
    : operands_(operands),
      buffer_(BufferDescriptor::decode(operands.target, descriptor_words<4>(wave, operands.addressing.base))),
      soffset_(static_cast<uint32_t>(operands.addressing.scalar_offset.read(wave))),
      start_(buffer_.base + soffset_),
      full_stride_(buffer_.stride),
      unbound_(buffer_.format.data == DataFormat::invalid && !operands.typed),
      has_pointers_(operands.addressing.form == AddressForm::pointer),
      sums_(addresses_of(wave, operands.addressing, operands.addressing.offsets[0])) {
  if (operands.target.add_tid_widens_stride && buffer_.add_tid && !operands.has_format) {
    full_stride_ |= static_cast<uint32_t>(buffer_.format.data) << 14;
    unbound_ = false;
  }
  if (has_pointers_) return;
  index_ = operands.idxen ? wave.vgpr[operands.index_vgpr] : Lanes{};
  const uint32_t lane_weight = buffer_.add_tid ? 1 : 0;
  for (unsigned lane = 0; lane < kWaveSize; ++lane) {
    index_[lane] += lane * lane_weight;
    offset_[lane] = static_cast<uint32_t>(sums_[lane]);
  }
}

uint64_t BufferAddressing::position(unsigned lane, uint32_t byte) const {
  const uint32_t offset = offset_[lane] + byte;
  if (!buffer_.swizzle) return uint64_t{index_[lane]} * full_stride_ + offset;
  // Both sizes are powers of two.
  const uint32_t index_in_block = index_[lane] & (buffer_.index_stride - 1);
  const uint32_t byte_in_element = offset & (buffer_.element_size - 1);
  return uint64_t{index_[lane] - index_in_block} * full_stride_ +
         uint64_t{offset - byte_in_element} * buffer_.index_stride + index_in_block * buffer_.element_size +
         byte_in_element;
}

LaneMask BufferAddressing::out_of_range(LaneMask lanes, uint32_t byte, uint32_t size) const {
  using enum isa::BufferRangeRule;
  if (unbound_) return lanes;
  if (has_pointers_) return 0;
  const uint32_t records = buffer_.num_records;
  const isa::BufferRangeRule rule = operands_.target.buffer_range_rule;
  const bool strided = buffer_.stride != 0;
  if (rule == index_or_offset) {
    if (buffer_.add_tid && !operands_.idxen) return 0;
    if (strided && operands_.idxen)
      return lanes_where(lanes, [&](unsigned lane) { return index_[lane] >= records; });
    // The Vega manual leaves soffset out, but AMD's own kernels rely on it.
    const uint64_t end = uint64_t{soffset_} + byte + size;
    return lanes_where(lanes, [&](unsigned lane) { return end + offset_[lane] > records; });
  }
  if (!strided || (rule == bytes_unless_swizzled && !buffer_.swizzle)) {
    // From gfx8 on, kernels switch an access off with an soffset beyond the records.
    if (rule == bytes_unless_swizzled && soffset_ >= records) return lanes;
    return lanes_where(lanes, [&](unsigned lane) { return position(lane, byte) >= records - soffset_; });
  }
  const bool checks_offset = rule == bytes_unless_swizzled || operands_.idxen || buffer_.add_tid;
  return lanes_where(lanes, [&](unsigned lane) {
    return index_[lane] >= records || (checks_offset && uint64_t{offset_[lane]} + byte >= full_stride_);
  });
}

unsigned BufferAddressing::alignment_of(const Access& whole) const {
  return std::min(whole.bytes, operands_.addressing.alignment);
}

unsigned BufferAddressing::largest_piece(const Access& whole) const {
  if (whole.kind == AccessKind::atomic) return whole.bytes;
  if (buffer_.swizzle && !has_pointers_) {
    uint32_t offset_bits = 0;
    for_each_lane(whole.lanes, [&](unsigned lane) { offset_bits |= offset_[lane]; });
    offset_bits &= ~(alignment_of(whole) - 1);
    return 1U << std::countr_zero(offset_bits | whole.bytes | buffer_.element_size | 4U);
  }
  const bool is_cut = !whole.converted && whole.bytes > 4 &&
                      out_of_range(whole.lanes, 0, 4) != out_of_range(whole.lanes, whole.bytes - 4, 4);
  return is_cut ? 4 : whole.bytes;
}

void BufferAddressing::access(MemoryPort& port, const Access& whole) const {
  const unsigned piece = largest_piece(whole);
  for (unsigned done = 0; done < whole.bytes; done += piece) {
    Access access(piece_of(whole, done, piece), whole.lanes);
    access.values = whole.values;
    access.second_values = whole.second_values;
    for (unsigned lane = 0; lane < kWaveSize; ++lane) {
      const uint64_t address = has_pointers_ ? sums_[lane] + done : start_ + position(lane, done);
      access.address[lane] = address & mask_of_bits(kDescriptorAddressBits);
    }
    // Formats and atomics are checked as a whole, and the rest dword by dword.
    access.dropped.past_descriptor =
        whole.converted || whole.kind == AccessKind::atomic
            ? out_of_range(whole.lanes, 0, whole.bytes)
            : out_of_range(whole.lanes, done & ~3U, std::min<uint32_t>(whole.bytes, 4));
    round_down(access, std::min(alignment_of(whole), piece));
    AddressSpace::is_scratch(buffer_.base) ? port.to_scratch(access) : port.to_memory(access);
  }
}

}  // namespace gcn::emu
