#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "emu/exec/lane_names.hpp"
#include "emu/state/fault.hpp"
#include "isa/support/diagnostic.hpp"

namespace gcn::emu {

enum class FindingKind : uint8_t {
  lds_out_of_range,
  lds_uninitialized,
  lds_race,
  global_out_of_range,
  global_uninitialized,
  global_race,
  private_out_of_range,
  misaligned,
  m0_unset,
  register_uninitialized,
  register_out_of_range,
  missing_waitcnt,
  hazard,
  barrier_divergence,
  descriptor_clipped,
  unwaited_copy,
  division_by_zero,
  use_after_free,
  access_flags,
  mapped_buffer,
  host_race,
  api_error,
  // These come only from faults and refusals, and cannot be switched off.
  trap,
  illegal_instruction,
  step_limit,
  deadlock,
  launch_refused,
};
inline constexpr size_t kFindingKindCount = static_cast<size_t>(FindingKind::launch_refused) + 1;
/// The kinds before this number are those of checks.
inline constexpr size_t kCheckKindCount = static_cast<size_t>(FindingKind::trap);

/// As the report spells it: "lds-race".
std::string_view name_of(FindingKind kind);
/// What the kind means, in a line.
std::string_view summary_of(FindingKind kind);
std::optional<FindingKind> find_finding_kind(std::string_view name);
std::span<const std::string_view> finding_kind_names();

/// A Place in the user's terms, which stays meaningful after the launch. Launch::locate makes one.
struct SourcePlace {
  /// The code object's name, with line 0, where there is no line information.
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;
  std::string source_text;

  /// As gcndis shows it: relative to the code object.
  uint64_t pc = 0;
  std::string instruction;

  Dim3 workgroup{};
  uint32_t wave = 0;
  LaneMask lanes = 0;
  /// The global id on the lowest of `lanes`.
  std::optional<std::array<uint64_t, 3>> work_item;

  /// What happened here, such as "the earlier write". It heads every place but the first.
  std::string role;
  /// False for a place that was found without running, which has no workgroup, wave or lanes.
  bool is_in_wave = true;
};

struct Finding {
  FindingKind kind = FindingKind::launch_refused;
  /// An error or a note.
  Severity severity = Severity::error;
  std::string message;
  uint64_t count = 1;
  std::vector<SourcePlace> places;
  /// Launch::run fills these in.
  std::string program;
  std::string kernel;
  /// It ended or refused its launch. Such a finding cannot be left out.
  bool is_fatal = false;
};

/// For code without line information, the same instruction.
bool is_same_line(const SourcePlace& a, const SourcePlace& b);
/// Whether the two are one bug: the same kind, in the same kernel, on the same source lines.
bool is_repeat(const Finding& earlier, const Finding& later);

/// Such as "workgroup (1,0,0), wave 2, lanes 0-3, first work-item (192,0,0)".
std::string describe_wave(const SourcePlace& place);

/// `file:line:column: error: message [kind]`, the kernel, and for each place its source line, instruction and
/// wave.
std::string render(const Finding& finding, bool colour = false);
/// Where many waves are, grouped by instruction.
std::string render_waves(const std::vector<SourcePlace>& places, bool colour = false);

}  // namespace gcn::emu
