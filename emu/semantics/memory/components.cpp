#include "emu/semantics/memory/components.hpp"

#include <bit>

namespace gcn::emu {
namespace {

uint32_t widen_d16(uint32_t half, NumberFormat format) {
  if (format == NumberFormat::uint) return half;
  if (format == NumberFormat::sint) return static_cast<int16_t>(half);
  return std::bit_cast<uint32_t>(widen_small_float(half, 16));
}

uint32_t narrow_d16(uint32_t value, NumberFormat format) {
  if (format == NumberFormat::uint || format == NumberFormat::sint) return value & 0xffff;
  return narrow_to_small_float(std::bit_cast<float>(value), 16);
}

}  // namespace

ComponentLayout::ComponentLayout(const isa::Instruction& instruction, const isa::Target& target) {
  const isa::Memory& memory = isa::operation(instruction.op).memory;
  if (memory.action == isa::Action::gather) {
    chosen_ = 0xf;
  } else if (memory.components != 0) {
    chosen_ = (1U << memory.components) - 1;
  } else if (instruction.d16 && memory.action == isa::Action::store) {
    chosen_ = (1U << std::max(std::popcount(instruction.dmask), 1)) - 1;  // dmask only counts the halves.
  } else {
    chosen_ = instruction.dmask != 0 ? instruction.dmask : 1;
  }
  d16_ = instruction.d16 || memory.half != isa::Half::none;
  halves_each_ = d16_ && !target.has(isa::Feature::unpacked_d16) ? 1 : 2;
  first_half_ = memory.half == isa::Half::high ? 1 : 0;
}

Color ComponentLayout::read(const Lanes* registers, unsigned lane, NumberFormat format) const {
  Color color{};
  unsigned half = first_half_;
  for_each_lane(chosen_, [&](unsigned component) {
    const uint32_t value = registers[half / 2][lane];
    color[component] = d16_ ? widen_d16(value >> 16 * (half % 2) & 0xffff, format) : value;
    half += halves_each_;
  });
  return color;
}

void ComponentLayout::write(const Color& color, NumberFormat format, DataRegisters& registers,
                            unsigned lane) const {
  // A lone half starts at 0 here, and is put in its place on delivery.
  ElementBits values{};
  unsigned half = 0;
  for_each_lane(chosen_, [&](unsigned component) {
    values[half / 2] |= d16_ ? narrow_d16(color[component], format) << 16 * (half % 2) : color[component];
    half += halves_each_;
  });
  set_lane(registers, lane, values);
}

}  // namespace gcn::emu
