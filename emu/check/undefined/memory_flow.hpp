// Follows undefined bits into and out of memory.
#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "emu/check/buffers.hpp"
#include "emu/check/reporter.hpp"
#include "emu/check/undefined/padding.hpp"
#include "emu/check/undefined/shadow.hpp"
#include "emu/semantics/step.hpp"

namespace gcn::check {

/// One access, with the shadows that it involves.
struct Transfer {
  const ProgramPoint& point;
  const emu::Access& access;
  const Footprint& footprint;
  ShadowRegisters& registers;
  /// Null for global memory and GDS.
  ShadowMemory* memory;
  /// False if all the instruction's registers are known to be defined.
  bool suspect;
  Stored stored;
};

class MemoryFlow {
 public:
  /// Undefined data that was loaded into no register: for the ALU by lds_direct, or on its way to or from
  /// LDS.
  struct InTransit {
    emu::LaneMask lanes = 0;
    Origin origin;
  };

  MemoryFlow(Reporter& reporter, Buffers& buffers);

  void check_address(const ProgramPoint& point, const emu::Access& access, ShadowRegisters& registers);
  void follow(const Transfer& transfer);
  /// Once the instruction is done, for its destination.
  void deliver(const ProgramPoint& point, ShadowRegisters& registers);

  /// `memory` is as in Transfer.
  bool may_be_undefined(const Footprint& footprint, ShadowMemory* memory);
  void define(const Footprint& footprint, ShadowMemory* memory);

  InTransit take_in_transit() { return std::exchange(in_transit_, {}); }

 private:
  Taint byte_in_memory(const Transfer& transfer, unsigned lane, unsigned byte);
  void load(const Transfer& transfer);
  void load_lane(const Transfer& transfer, unsigned lane);
  void load_past_buffer(const Transfer& transfer);
  void receive(const Transfer& transfer, unsigned lane, unsigned byte, const Taint& taint);

  emu::LaneMask lanes_sending_undefined(const Transfer& transfer) const;
  Taint byte_sent(const Transfer& transfer, unsigned lane, unsigned byte) const;
  void store_to_shadow(const Transfer& transfer, emu::LaneMask lanes);
  void store_to_global(const Transfer& transfer, emu::LaneMask lanes);
  void update(const Transfer& transfer, emu::LaneMask sending);
  void report_update(const Transfer& transfer);

  Reporter& reporter_;
  Buffers& buffers_;
  const emu::StepSettings settings_;
  /// What the running instruction has loaded, by its destination's registers. Sixteen dwords and a status.
  std::array<ShadowLine, 17> received_;
  bool received_any_ = false;
  InTransit in_transit_;
};

}  // namespace gcn::check
