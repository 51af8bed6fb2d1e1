#include "emu/semantics/memory/components.hpp"

#include <bit>

#include "emu/semantics/memory/small_float.hpp"
#include "emu/semantics/wave_wide.hpp"

namespace gcn::emu {
namespace {

void widen_d16(const Lanes& dword, unsigned shift, NumberFormat format, Lanes& values) {
  const auto half = [&](unsigned lane) { return static_cast<uint16_t>(dword[lane] >> shift); };
  if (format == NumberFormat::uint) return set_lanes(values, half);
  if (format == NumberFormat::sint)
    return set_lanes(values, [&](unsigned lane) { return static_cast<int16_t>(half(lane)); });
  set_lanes(values, [&](unsigned lane) { return kStoredHalf.widen(half(lane)); });
}

/// Sets the low half and clears the high one, or adds the high one.
void narrow_d16(const Lanes& values, NumberFormat format, bool is_high, Lanes& dword) {
  Lanes halves;
  if (format == NumberFormat::uint || format == NumberFormat::sint) {
    set_lanes(halves, [&](unsigned lane) { return values[lane] & 0xffff; });
  } else {
    set_lanes(halves, [&](unsigned lane) { return kStoredHalf.narrow(values[lane]); });
  }
  if (is_high) return set_lanes(dword, [&](unsigned lane) { return dword[lane] | halves[lane] << 16; });
  dword = halves;
}

}  // namespace

ComponentLayout::ComponentLayout(const isa::Instruction& instruction, const StepSettings& settings)
    : simd_(settings.simd) {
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
  halves_each_ = d16_ && !settings.target.has(isa::Feature::unpacked_d16) ? 1 : 2;
  first_half_ = memory.half == isa::Half::high ? 1 : 0;
}

void ComponentLayout::read(const Lanes* registers, NumberFormat format, Colors& colors) const {
  unsigned half = first_half_;
  for (unsigned component = 0; component < 4; ++component) {
    if (!has_lane(chosen_, component)) {
      colors[component] = {};
      continue;
    }
    if (d16_) {
      vectorised(simd_, [&] { widen_d16(registers[half / 2], 16 * (half % 2), format, colors[component]); });
    } else {
      colors[component] = registers[half / 2];
    }
    half += halves_each_;
  }
}

void ComponentLayout::pack(Colors& colors, NumberFormat format) const {
  // A lone half starts at 0 here, and is put in its place on delivery.
  unsigned half = 0;
  for_each_lane(chosen_, [&](unsigned component) {
    if (d16_) {
      vectorised(simd_, [&] { narrow_d16(colors[component], format, half % 2 != 0, colors[half / 2]); });
    } else if (half / 2 != component) {
      colors[half / 2] = colors[component];
    }
    half += halves_each_;
  });
}

}  // namespace gcn::emu
