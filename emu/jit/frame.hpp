// Where compiled code keeps things.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>

#include <asmjit/x86.h>

#include "emu/semantics/step.hpp"

namespace gcn::emu::jit {

namespace x86 = asmjit::x86;
namespace Inst = x86::Inst;

/// Values of MXCSR. All exception flags are set, since some CPUs stall when one is first raised.
enum class HostFloatMode : uint32_t { keep_denormals = 0x1fbf, flush_denormals = 0x9fff };

/// The working memory of compiled code.
struct Frame {
  using Slot = std::array<uint32_t, 8>;
  static constexpr size_t kSlots = 1024;

  const Surroundings* surroundings = nullptr;
  HostFloatMode float_mode = HostFloatMode::keep_denormals;
  alignas(32) std::array<Slot, kSlots> slots;
};

// These live across blocks and calls. All other registers are free between instructions.
inline constexpr x86::Gpq kWaveRegister = x86::rbx;
inline constexpr x86::Gpq kVgprRegister = x86::rbp;
inline constexpr x86::Gpq kFrameRegister = x86::r12;

inline x86::Mem wave_field(size_t offset, uint32_t bytes) {
  return x86::ptr(kWaveRegister, static_cast<int32_t>(offset), bytes);
}
inline x86::Mem scalar_register(unsigned first, unsigned dwords) {
  return wave_field(offsetof(Wave, sgpr) + first * sizeof(uint32_t), dwords * sizeof(uint32_t));
}
inline x86::Mem scc_field() { return wave_field(offsetof(Wave, scc), 1); }
inline x86::Mem frame_field(size_t offset, uint32_t bytes) {
  return x86::ptr(kFrameRegister, static_cast<int32_t>(offset), bytes);
}
inline x86::Mem frame_slot(size_t slot, uint32_t bytes = sizeof(Frame::Slot)) {
  return frame_field(offsetof(Frame, slots) + slot * sizeof(Frame::Slot), bytes);
}

/// The vector constants of one block, which follow its code.
class ConstantPool {
 public:
  explicit ConstantPool(x86::Assembler& assembler) : assembler_(assembler) {}

  x86::Mem of(const Frame::Slot& dwords) {
    const auto [entry, added] = labels_.try_emplace(dwords);
    if (added) entry->second = assembler_.newLabel();
    return x86::ymmword_ptr(entry->second);
  }

  x86::Mem repeating(uint64_t pattern) {
    const auto low = static_cast<uint32_t>(pattern);
    const auto high = static_cast<uint32_t>(pattern >> 32);
    return of({low, high, low, high, low, high, low, high});
  }

  void emit() {
    if (!labels_.empty()) assembler_.align(asmjit::AlignMode::kData, sizeof(Frame::Slot));
    for (const auto& [dwords, label] : labels_) {
      assembler_.bind(label);
      assembler_.embed(dwords.data(), sizeof dwords);
    }
  }

 private:
  x86::Assembler& assembler_;
  std::map<Frame::Slot, asmjit::Label> labels_;
};

}  // namespace gcn::emu::jit
