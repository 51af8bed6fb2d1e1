#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "emu/state/address_space.hpp"
#include "emu/state/data_share.hpp"
#include "emu/state/fault.hpp"
#include "emu/state/host_simd.hpp"
#include "emu/state/wave.hpp"
#include "isa/codec/instruction.hpp"
#include "isa/codec/target.hpp"

namespace gcn::emu {

struct Access;
class HostListener;

/// What is fixed for a whole launch, so that a step can be specialised for it.
struct StepSettings {
  isa::Target target;
  /// The allocation of each wave. Registers past it are out of range.
  uint32_t vgprs = 0;
  uint32_t sgprs = 0;
  /// The scratch size is a guess at the depth of the stack, so that running out of it is a fault.
  bool dynamic_stack = false;
  HostSimd simd = HostSimd::portable;
  /// Otherwise compiled code drops the results that the kernel itself does not read.
  bool registers_are_shown = true;
  uint32_t agprs = 0;
  /// The code object asks for sramecc-. It matters only on a chip that `has_ecc_registers`.
  bool ecc_is_off = false;

  /// `first` is numbered as in isa/codec/registers.hpp, so these may be AGPRs.
  bool has_vector_registers(uint64_t first, uint32_t count) const {
    return first + count <= (first < isa::kFirstAgpr ? vgprs : isa::kFirstAgpr + agprs);
  }
  /// The size of Wave::vgpr.
  uint32_t vector_file_size() const { return agprs == 0 ? vgprs : isa::kFirstAgpr + agprs; }
};

class AccessListener {
 public:
  /// Called when the addresses and the dropped lanes are known, before memory or registers change.
  virtual void on_access(const Wave& wave, const Access& access) = 0;

 protected:
  ~AccessListener() = default;
};

/// What an instruction can reach outside its wave.
struct Surroundings {
  /// The window of the wave's workgroup.
  std::span<std::byte> lds;
  const AddressSpace* memory = nullptr;
  Gds* gds = nullptr;
  /// Null unless a tool watches this instruction.
  AccessListener* listener = nullptr;
  std::optional<Fault> fault;
  /// Null if nothing listens for interrupts.
  HostListener* host = nullptr;
  /// About how much sooner its atomics would have been done with no other host thread.
  std::chrono::nanoseconds time_lost_to_locks{};

  /// Ends the launch. The engine adds the instruction's address and text.
  void raise(Wave& wave, FaultKind kind, std::string message, LaneMask lanes) {
    fault = Fault{kind, std::move(message), {wave.place(0, lanes)}};
    wave.status = WaveStatus::faulted;
  }
};

/// An instruction made ready to run: all that follows from its bytes is worked out once.
/// A step finds the host in its default float mode, and leaves it so. The engine, not the step, skips
/// vector instructions under MODE.VSKIP.
class Step {
 public:
  virtual ~Step() = default;
  virtual void run(Wave& wave, Surroundings& surroundings) const = 0;
};

/// Each gives null for an operation that is not of its unit, or has no semantics.
std::unique_ptr<Step> prepare_scalar(const isa::Instruction& instruction, const StepSettings& settings);
std::unique_ptr<Step> prepare_vector(const isa::Instruction& instruction, const StepSettings& settings);
std::unique_ptr<Step> prepare_memory(const isa::Instruction& instruction, const StepSettings& settings);
/// Null for an operation that has no semantics.
inline std::unique_ptr<Step> prepare_any(const isa::Instruction& instruction, const StepSettings& settings) {
  for (const auto prepare : {prepare_vector, prepare_scalar, prepare_memory}) {
    if (std::unique_ptr<Step> step = prepare(instruction, settings)) return step;
  }
  return nullptr;
}

}  // namespace gcn::emu
