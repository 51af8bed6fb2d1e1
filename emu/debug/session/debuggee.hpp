#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "emu/debug/expr/value.hpp"
#include "emu/debug/replay/timeline.hpp"
#include "emu/debug/session/symbols.hpp"
#include "emu/runtime/launch.hpp"

namespace gcn::debug {

/// A wave as it is now. It is good until the launch moves.
struct WaveView {
  WaveId id;
  const emu::Wave& wave;
  std::span<const std::byte> lds;
  std::span<const Call> calls;
};

struct WorkItem {
  WaveId wave;
  unsigned lane = 0;
};

struct CodeLine {
  uint64_t address = 0;
  std::string text;
  unsigned size = 0;
};

/// One launch under the debugger: its waves, their storage and its code.
/// Code addresses are the object's own.
class Debuggee {
 public:
  Debuggee(emu::Launch& launch, Timeline& timeline, const Symbols& symbols)
      : launch_(launch), timeline_(timeline), symbols_(symbols) {}

  const emu::Launch& launch() const { return launch_; }
  const emu::Dispatch& dispatch() const { return launch_.dispatch(); }
  Timeline& timeline() const { return timeline_; }
  const Symbols& symbols() const { return symbols_; }

  bool has_finished() const { return timeline_.execution().next_to_run() == nullptr; }
  /// What the kernel's printf calls have written. It is whole once the launch has finished.
  std::string printed() const;
  /// Empty once the launch has finished.
  std::optional<WaveId> next_wave() const;
  /// Those that have begun and not ended, in order.
  std::vector<WaveId> live_waves() const;

  /// For a resident workgroup. The first wave of the launch also stays, as it was when it ended.
  std::optional<WaveView> find(WaveId id) const;
  /// Throws Error, saying why, where `find` gives nothing.
  WaveView view(WaveId id) const;
  WaveView view(const emu::Running& now) const;

  /// The instruction that the wave is at: its next one, or the s_barrier or s_endpgm that holds it.
  uint64_t pc_of(const emu::Wave& wave) const;
  /// The lanes that have a work-item.
  emu::LaneMask lanes_of(WaveId id) const;
  std::array<uint64_t, 3> global_id(WaveId id, unsigned lane) const;
  bool has_work_item(const std::array<uint64_t, 3>& global_id) const;
  /// These throw Error outside the grid.
  WorkItem work_item(const std::array<uint64_t, 3>& global_id) const;
  uint64_t group_number(const std::array<uint64_t, 3>& group_id) const;

  /// "3" in a one-dimensional launch, else "(3,1,0)".
  std::string describe_id(const std::array<uint64_t, 3>& id) const;
  std::string describe_group(uint64_t number) const;
  /// "workgroup 3, wave 1"
  std::string describe(WaveId id) const;
  /// "lane 5 (work-item 69)" or "lanes 0-3".
  std::string describe_lanes(WaveId id, emu::LaneMask lanes) const;

  /// A generic pointer's address turned into the LDS or private location that it stands for.
  Location resolve(const Location& location) const;
  /// These throw Error where there is no such storage. A write goes into history.
  void read(const WaveView& view, unsigned lane, const Location& location, std::span<std::byte> bytes) const;
  void write(WaveId id, unsigned lane, const Location& location, std::vector<std::byte> bytes) const;
  /// How many bytes from `location` on belong to an argument's buffer or LDS; 0 if none do.
  uint64_t extent_of_argument_at(const Location& location) const;

  /// The instructions that begin in the range, which must start at one.
  std::vector<CodeLine> disassemble(isa::AddressRange range) const;
  /// The address of the instruction that holds this byte.
  uint64_t start_of_instruction(uint64_t address) const;
  /// Takes the object's address or the guest's. Throws Error unless an instruction begins there.
  uint64_t instruction_address(uint64_t address) const;

 private:
  emu::Launch& launch_;
  Timeline& timeline_;
  const Symbols& symbols_;
};

}  // namespace gcn::debug
