#include "emu/report/finding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>

#include "isa/support/names.hpp"

namespace gcn::emu {
namespace {

struct KindRow {
  std::string_view name;
  std::string_view summary;
};

/// In the order of FindingKind.
constexpr auto kKindRows = std::to_array<KindRow>({
    {"lds-out-of-range", "An access outside its array, or outside the workgroup's LDS"},
    {"lds-uninitialized", "A use of LDS that was never written"},
    {"lds-race", "Accesses to LDS or GDS that nothing orders"},
    {"global-out-of-range", "An access outside its array or its buffer"},
    {"global-uninitialized", "A use of global memory that was never written"},
    {"global-race", "Accesses to global memory that nothing orders"},
    {"private-out-of-range", "An access outside its array, or outside private memory"},
    {"misaligned", "An address that lacks the alignment that it needs"},
    {"m0-unset", "A use of an M0 that was never set"},
    {"register-uninitialized", "A use of a register or of private memory that was never written"},
    {"register-out-of-range", "A register outside the wave's allocation"},
    {"missing-waitcnt", "A use of the result of an access that may still be in flight"},
    {"hazard", "Too few wait states between two instructions"},
    {"barrier-divergence", "A barrier that not all of a workgroup reach together"},
    {"descriptor-clipped", "Lanes that a buffer descriptor's range leaves out"},
    {"unwaited-copy", "An asynchronous copy that is not waited for"},
    {"division-by-zero", "An integer division or remainder by 0"},
    {"use-after-free", "A use of a freed allocation or a released buffer"},
    {"access-flags", "A store to a read-only buffer, or a load from a write-only one"},
    {"mapped-buffer", "A kernel that uses a buffer while the host has it mapped"},
    {"host-race", "Commands, or the host and a command, that nothing orders"},
    {"api-error", "A call that the runtime refused"},
    {"trap", "A trap instruction"},
    {"illegal-instruction", "An instruction that cannot run"},
    {"step-limit", "A launch that reached its limit of instructions"},
    {"deadlock", "Waves that can never go on"},
    {"launch-refused", "A launch that can never run"},
});
static_assert(kKindRows.size() == kFindingKindCount);

constexpr auto kFindingKindNames = [] {
  std::array<std::string_view, kFindingKindCount> names;
  std::ranges::transform(kKindRows, names.begin(), &KindRow::name);
  return names;
}();

constexpr size_t kMostInstructionsShown = 16;
constexpr size_t kMostWavesShown = 4;

std::string render_heading(const SourcePlace& place, Severity severity, std::string text, bool colour) {
  const Diagnostic heading{.severity = severity,
                           .file = place.file,
                           .line = place.line,
                           .column = place.column,
                           .text = std::move(text),
                           .source_line = place.source_text};
  const std::string instruction = place.instruction.empty() ? "(no code)" : place.instruction;
  return render(heading, colour) + fmt::format("  at {:#x}: {}\n", place.pc, instruction);
}

std::string render_wave(const SourcePlace& place) {
  return place.is_in_wave ? fmt::format("  in {}\n", describe_wave(place)) : "";
}

}  // namespace

std::string_view name_of(FindingKind kind) { return kFindingKindNames[static_cast<size_t>(kind)]; }

std::string_view summary_of(FindingKind kind) { return kKindRows[static_cast<size_t>(kind)].summary; }

std::optional<FindingKind> find_finding_kind(std::string_view name) {
  return find_enumerator<FindingKind>(kFindingKindNames, name);
}

std::span<const std::string_view> finding_kind_names() { return kFindingKindNames; }

bool is_same_line(const SourcePlace& a, const SourcePlace& b) {
  // Programs that are built from memory may share a name, but hardly the text of a line too.
  return a.line == b.line && (a.line != 0 || a.pc == b.pc) && a.file == b.file &&
         a.source_text == b.source_text;
}

bool is_repeat(const Finding& earlier, const Finding& later) {
  if (earlier.kind != later.kind || earlier.severity != later.severity || earlier.kernel != later.kernel)
    return false;
  if (earlier.places.empty()) return later.places.empty() && earlier.message == later.message;
  // A race is the same whichever side came first.
  return std::ranges::equal(earlier.places, later.places, is_same_line) ||
         std::equal(earlier.places.begin(), earlier.places.end(), later.places.rbegin(), later.places.rend(),
                    is_same_line);
}

std::string describe_wave(const SourcePlace& place) {
  std::string text = fmt::format("workgroup ({}), wave {}, {}", fmt::join(place.workgroup, ","), place.wave,
                                 describe_lanes(place.lanes));
  if (!place.work_item) return text;
  return text + fmt::format(", {}work-item ({})", std::has_single_bit(place.lanes) ? "" : "first ",
                            fmt::join(*place.work_item, ","));
}

std::string render_waves(const std::vector<SourcePlace>& places, bool colour) {
  std::map<uint64_t, std::vector<const SourcePlace*>> by_instruction;
  for (const SourcePlace& place : places) by_instruction[place.pc].push_back(&place);
  std::string text;
  size_t shown = 0;
  for (const auto& [pc, waves] : by_instruction) {
    if (shown++ == kMostInstructionsShown) {
      return text + fmt::format("and more at {} other instructions\n", by_instruction.size() - shown + 1);
    }
    const std::string heading =
        waves.size() == 1 ? "1 wave is here" : fmt::format("{} waves are here", waves.size());
    text += render_heading(*waves.front(), Severity::note, heading, colour);
    for (size_t i = 0; i < std::min(waves.size(), kMostWavesShown); ++i) text += render_wave(*waves[i]);
    if (waves.size() > kMostWavesShown)
      text += fmt::format("  and {} more\n", waves.size() - kMostWavesShown);
  }
  return text;
}

std::string render(const Finding& finding, bool colour) {
  std::string message = finding.message;
  if (finding.count > 1) message += fmt::format(" ({} times)", finding.count);
  message += fmt::format(" [{}]", name_of(finding.kind));
  const std::string kernel = finding.kernel.empty() ? "" : fmt::format("  in kernel '{}'\n", finding.kernel);
  if (finding.places.empty() || finding.kind == FindingKind::step_limit) {
    return render(Diagnostic{.severity = finding.severity, .file = finding.program, .text = message},
                  colour) +
           kernel + render_waves(finding.places, colour);
  }
  const SourcePlace& first = finding.places.front();
  std::string text = render_heading(first, finding.severity, message, colour) + kernel + render_wave(first);
  for (const SourcePlace& place : std::span(finding.places).subspan(1)) {
    text += render_heading(place, Severity::note, place.role.empty() ? "and here" : place.role, colour) +
            render_wave(place);
  }
  return text;
}

}  // namespace gcn::emu
