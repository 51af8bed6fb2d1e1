// Where compiled code keeps things.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>

#include <asmjit/x86.h>

#include "emu/jit/lane_masks.hpp"
#include "emu/jit/link.hpp"
#include "emu/jit/recent_buffer.hpp"
#include "emu/semantics/step.hpp"
#include "emu/state/workgroup.hpp"

namespace gcn::emu::jit {

namespace x86 = asmjit::x86;
namespace Inst = x86::Inst;

/// Values of MXCSR. All exception flags are set, since some CPUs stall when one is first raised.
enum class HostFloatMode : uint32_t { keep_denormals = 0x1fbf, flush_denormals = 0x9fff };

/// The registers that a chunk of lanes is worked on in.
struct HostVectors {
  bool avx512 = false;

  static HostVectors of(const StepSettings& settings) { return {settings.simd >= HostSimd::avx512}; }

  unsigned lanes() const { return avx512 ? 16 : 8; }
  uint32_t bytes() const { return lanes() * sizeof(uint32_t); }
  x86::Vec vector(uint32_t id) const { return avx512 ? x86::Vec(x86::zmm(id)) : x86::Vec(x86::ymm(id)); }
  x86::Vec half_vector(uint32_t id) const { return avx512 ? x86::Vec(x86::ymm(id)) : x86::Vec(x86::xmm(id)); }
};

/// How much is stored of a value that repeats every 64 bits: all that AVX2 reads. AVX-512 broadcasts it.
inline constexpr uint32_t kRepeatingBytes = 32;

/// The code that all blocks share.
struct Routines {
  /// Returns to the interpreter, at the Link in rax unless a fused load has faulted.
  const void* leave = nullptr;
  /// See emit_lead_reader.
  const void* read_leads = nullptr;
  const void* read_flat_leads = nullptr;
  const void* release_barrier = nullptr;
};

/// What compiled code needs of a Workgroup to pass the turn among its waves.
struct Turns {
  Wave* first = nullptr;
  /// Null while it must not.
  Wave* last = nullptr;
  /// The one that left compiled code.
  Wave* current = nullptr;
  /// Where the waves are expected to begin their turns.
  Link* resume_point = nullptr;
  int64_t group_turn_left = 0;
  uint64_t barriers_passed = 0;
  std::array<Lanes*, kMostWavesInGroup> vgprs{};
};

/// The leads of one wave's VGPRs. The wave has a bit for each of the first 64 whose rows were tested since
/// compiled code was entered, and that was not written since.
struct alignas(64) KnownRows {
  static constexpr unsigned kWithBits = 64;

  /// Which steps they have, by their number in RowStorage.
  std::array<uint16_t, kWithBits> steps;
  alignas(32) std::array<std::array<uint32_t, 8>, isa::kVectorFileSize> leads;
};

/// The working memory of compiled code.
struct Frame {
  using Slot = std::array<uint32_t, 16>;
  static constexpr size_t kSlots = 1024;
  static constexpr size_t kRecentBuffers = 2048;

  const Surroundings* surroundings = nullptr;
  HostFloatMode float_mode = HostFloatMode::keep_denormals;

  /// Copied from the surroundings for each turn.
  std::byte* lds = nullptr;
  uint64_t lds_size = 0;
  /// Set before each loop that needs it.
  uint64_t lds_size_under_m0 = 0;
  /// From the VGPRs to the private memory that a loop uses.
  ptrdiff_t to_scratch = 0;
  /// A VGPR whose lanes were not as guessed, until RowMisses has seen it.
  const Lanes* stray_input = nullptr;

  Turns turns;
  /// That of the current wave.
  KnownRows* known = nullptr;

  /// See emit_call_of_interpreter, and FusedLoad::interpret.
  const void* call_interpreter = nullptr;
  alignas(64) std::array<Slot, 2> exchange;
  std::array<Slot, 32> saved_vectors;

  std::array<Slot, kSlots> slots;
  /// These can be read as further slots.
  std::array<RecentBuffer, kRecentBuffers> recent_buffers;
  std::array<uint64_t, 256> lane_bytes = kLaneBytes;
  std::array<KnownRows, kMostWavesInGroup> known_rows;
};

/// The offset in the frame of the size that bounds an access of LDS.
inline size_t lds_size_field(bool limited_by_m0) {
  return limited_by_m0 ? offsetof(Frame, lds_size_under_m0) : offsetof(Frame, lds_size);
}

inline size_t recent_buffer_field(size_t number, size_t field) {
  return offsetof(Frame, recent_buffers) + number * sizeof(RecentBuffer) + field;
}

/// The offset in a wave's KnownRows of the leads of a VGPR.
inline int32_t known_leads_field(size_t vgpr) {
  return static_cast<int32_t>(offsetof(KnownRows, leads) + vgpr * sizeof(KnownRows::leads[0]));
}
static_assert(sizeof(RecentBuffer) == sizeof(Frame::Slot) &&
              offsetof(Frame, recent_buffers) == offsetof(Frame, slots) + sizeof(Frame::slots));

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
inline x86::Mem known_rows_pointer() { return frame_field(offsetof(Frame, known), sizeof(void*)); }
inline x86::Mem frame_slot(size_t slot, uint32_t bytes) {
  return frame_field(offsetof(Frame, slots) + slot * sizeof(Frame::Slot), bytes);
}

/// What follows the code of one block: its rare paths, and its vector constants.
class ConstantPool {
 public:
  explicit ConstantPool(x86::Assembler& assembler) : assembler_(assembler) {}

  x86::Mem of(const Frame::Slot& dwords) { return x86::zmmword_ptr(label_in(whole_, dwords)); }
  x86::Mem repeating(uint64_t pattern) { return x86::ptr(label_in(repeating_, pattern), 0, kRepeatingBytes); }

  /// Eight qwords, each given by a hex digit. The first is the lowest.
  x86::Mem small_qwords(uint64_t digits) {
    Frame::Slot dwords{};
    for (size_t k = 0; k < 8; ++k) dwords[2 * k] = digits >> (4 * k) & 15;
    return of(dwords);
  }

  void emit_later(std::function<void()> rare_path) { rare_paths_.push_back(std::move(rare_path)); }

  void emit() {
    // One may add others.
    for (; !rare_paths_.empty(); rare_paths_.pop_front()) rare_paths_.front()();
    if (whole_.empty() && repeating_.empty()) return;
    assembler_.align(asmjit::AlignMode::kData, sizeof(Frame::Slot));
    for (const auto& [dwords, label] : whole_) {
      assembler_.bind(label);
      assembler_.embed(dwords.data(), sizeof dwords);
    }
    for (const auto& [pattern, label] : repeating_) {
      assembler_.bind(label);
      assembler_.embedUInt64(pattern, kRepeatingBytes / sizeof pattern);
    }
  }

 private:
  template <class Key>
  asmjit::Label label_in(std::map<Key, asmjit::Label>& labels, const Key& key) {
    const auto [entry, added] = labels.try_emplace(key);
    if (added) entry->second = assembler_.newLabel();
    return entry->second;
  }

  x86::Assembler& assembler_;
  std::deque<std::function<void()>> rare_paths_;
  std::map<Frame::Slot, asmjit::Label> whole_;
  std::map<uint64_t, asmjit::Label> repeating_;
};

}  // namespace gcn::emu::jit
