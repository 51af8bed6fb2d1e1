// What the profiler counts. All of it is exact, and none of it is time.
#pragma once

#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "emu/exec/execution.hpp"
#include "emu/profile/banks.hpp"
#include "emu/profile/occupancy_analysis.hpp"
#include "emu/runtime/program.hpp"
#include "isa/object/symbol_name.hpp"

namespace gcn::profile {

/// Every chip's L1 has 256 lines.
inline uint32_t l1_bytes_of(const isa::Target& target) { return 256 * target.cache_line_bytes; }

inline double ratio(uint64_t part, uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

/// For an instruction, a source line or a kernel. An access is one execution by one wave.
struct Counts {
  uint64_t executed = 0;
  /// The executions that obey EXEC, and the lanes that were active in them.
  uint64_t vector_executed = 0;
  uint64_t active_lanes = 0;
  uint64_t barriers = 0;

  uint64_t matrix_executed = 0;
  /// Of four clocks each.
  uint64_t matrix_passes = 0;
  uint64_t matrix_multiply_adds = 0;

  uint64_t lds_accesses = 0;
  uint64_t lds_passes = 0;
  /// The passes that another layout of the same dwords would save.
  uint64_t extra_lds_passes = 0;
  /// The most distinct dwords that one execution asked of one bank.
  uint32_t conflict_ways = 1;

  uint64_t global_accesses = 0;
  uint64_t lines_touched = 0;
  /// The cache lines beyond the fewest that could hold the same bytes.
  uint64_t extra_lines = 0;

  uint64_t scratch_accesses = 0;
  uint64_t scratch_bytes = 0;

  Counts& operator+=(const Counts& other);
  /// What ranks the worst lines: the work that a better layout would avoid.
  uint64_t waste() const { return extra_lds_passes + extra_lines + scratch_accesses; }
};

struct SourceLine {
  /// An index into the program's files.
  unsigned file = 0;
  /// 0 for code that belongs to no line.
  unsigned line = 0;

  auto operator<=>(const SourceLine&) const = default;
};

struct InstructionProfile {
  std::string text;
  SourceLine source;
  Counts counts;
  /// The execution with the worst conflict.
  std::vector<LdsRequest> worst_requests;
  BankConflicts worst_conflicts;

  /// Gives whether it is worse than all before.
  bool keep_if_worst(const BankConflicts& conflicts, const std::vector<LdsRequest>& requests);
};

/// The sums are over workgroups, each of which counts its distinct bytes afresh.
struct BufferProfile {
  uint64_t size = 0;
  uint64_t workgroups = 0;
  /// Summed over lanes. An atomic both reads and writes.
  uint64_t bytes_read = 0;
  uint64_t bytes_written = 0;
  uint64_t distinct_bytes_read = 0;
  /// The most that one workgroup touched.
  uint64_t group_bytes = 0;

  BufferProfile& operator+=(const BufferProfile& other);
  /// How often a workgroup reads each byte that it reads at all.
  double reads_per_byte() const { return ratio(bytes_read, distinct_bytes_read); }
};

/// "argument 2" comes before "argument 10".
struct InNumericalOrder {
  bool operator()(const std::string& a, const std::string& b) const {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  }
};

struct WindowUse {
  uint64_t workgroup = 0;
  emu::LdsWindow window;
};

/// What may differ from launch to launch of a kernel.
struct LaunchProfile {
  /// Of each unit, the first workgroups to take a window are kept.
  static constexpr size_t kMostUnits = 64;
  static constexpr size_t kMostWindowUses = 120;

  OccupancyAnalysis occupancy;
  uint32_t compute_units = 0;
  uint64_t workgroups = 0;
  uint64_t wave_instructions = 0;
  std::vector<emu::LocalVariable> lds_variables;
  /// By compute unit, in the order in which the workgroups began.
  std::map<uint32_t, std::vector<WindowUse>> windows;
};

/// One kernel, over all its launches.
struct KernelProfile {
  std::shared_ptr<const emu::Program> program;
  const isa::Kernel* kernel = nullptr;
  /// The launch that executed most instructions.
  LaunchProfile largest_launch;
  uint64_t launches = 0;
  emu::Statistics statistics;
  /// Those that were executed, by their address in the code object.
  std::map<uint64_t, InstructionProfile> instructions;
  std::map<std::string, BufferProfile, InNumericalOrder> buffers;

  /// Adds other launches of the same kernel.
  void add(const KernelProfile& other);
  void add(uint64_t pc, const InstructionProfile& instruction);

  /// A bare snippet goes by its file.
  std::string name() const { return kernel->name.empty() ? program->name() : isa::demangled(kernel->name); }
  const OccupancyAnalysis& occupancy() const { return largest_launch.occupancy; }
  Counts total() const;
  /// Without the code that belongs to no line.
  std::map<SourceLine, Counts> lines() const;

  const std::string& file_of(const SourceLine& source) const;
  /// Such as "tile.cl:12".
  std::string place_of(const SourceLine& source) const;
  std::string_view text_of(const SourceLine& source) const;
};

}  // namespace gcn::profile
