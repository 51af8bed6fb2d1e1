// DS instructions that move values between lanes and touch no memory.
#include <bit>

#include "emu/semantics/memory/families.hpp"
#include "emu/semantics/memory/operands.hpp"

namespace gcn::emu {
namespace {

unsigned reversed_five_bits(unsigned bits) {
  unsigned reversed = 0;
  for (unsigned bit = 0; bit < 5; ++bit) reversed |= (bits >> bit & 1) << (4 - bit);
  return reversed;
}

/// The lane, among 32, that `lane` reads under a pattern of ds_swizzle_b32.
unsigned swizzle_source(unsigned lane, unsigned pattern, const isa::Target& target) {
  const unsigned mask = pattern & 31;
  const unsigned second = pattern >> 5 & 31;
  if (pattern < 0x8000) return ((lane & mask) | second) ^ (pattern >> 10);
  if (pattern < 0xc000 || !target.swizzle_rotates) return (lane & ~3U) | (pattern >> 2 * (lane % 4) & 3);
  if (pattern >= 0xe000) return reversed_five_bits(lane) >> std::popcount(mask) | (lane & mask);
  const unsigned rotated = (pattern & 0x400) != 0 ? lane - second : lane + second;
  return (lane & mask) | (rotated & ~mask & 31);
}

class Swizzle final : public Step {
 public:
  Swizzle(const isa::Instruction& instruction, const StepSettings& settings)
      : value_(vgprs_read_by(instruction.address, settings)),
        destination_(instruction.dst.index),
        sources_(swizzle_sources(instruction, settings.target)) {}

  void run(Wave& wave, Surroundings& /*surroundings*/) const override {
    const LaneMask lanes = wave.exec();
    Lanes result;
    for (unsigned lane = 0; lane < kWaveSize; ++lane) {
      result[lane] = has_lane(lanes, sources_[lane]) ? wave.vgpr[value_][sources_[lane]] : 0;
    }
    write_lanes(wave.vgpr[destination_], result, lanes);
  }

 private:
  uint16_t value_;
  uint16_t destination_;
  std::array<uint8_t, kWaveSize> sources_;
};

class Permute final : public Step {
 public:
  Permute(const isa::Instruction& instruction, const StepSettings& settings)
      : pulls_(instruction.op == isa::Op::ds_bpermute_b32),
        address_(vgprs_read_by(instruction.address, settings)),
        value_(vgprs_read_by(instruction.data[0], settings)),
        destination_(instruction.dst.index),
        offset_(static_cast<uint32_t>(instruction.offset)) {}

  void run(Wave& wave, Surroundings& /*surroundings*/) const override {
    const LaneMask lanes = wave.exec();
    const Lanes& value = wave.vgpr[value_];
    Lanes result{};
    for_each_lane(lanes, [&](unsigned lane) {
      const unsigned other = (wave.vgpr[address_][lane] + offset_) / 4 % kWaveSize;
      if (!pulls_) {
        result[other] = value[lane];
      } else if (has_lane(lanes, other)) {
        result[lane] = value[other];
      }
    });
    write_lanes(wave.vgpr[destination_], result, lanes);
  }

 private:
  bool pulls_;
  uint16_t address_;
  uint16_t value_;
  uint16_t destination_;
  uint32_t offset_;
};

}  // namespace

std::array<uint8_t, kWaveSize> swizzle_sources(const isa::Instruction& instruction,
                                               const isa::Target& target) {
  std::array<uint8_t, kWaveSize> sources{};
  for (unsigned lane = 0; lane < kWaveSize; ++lane)
    sources[lane] = (lane & 32) | swizzle_source(lane & 31, instruction.offset & 0xffff, target);
  return sources;
}

std::unique_ptr<Step> prepare_lane_exchange(const isa::Instruction& instruction,
                                            const StepSettings& settings) {
  if (instruction.op == isa::Op::ds_swizzle_b32) return std::make_unique<Swizzle>(instruction, settings);
  return std::make_unique<Permute>(instruction, settings);
}

}  // namespace gcn::emu
