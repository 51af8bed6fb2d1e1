#include "emu/report/finding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>

#include "isa/support/names.hpp"

namespace gcn::emu {
namespace {

constexpr std::array<std::string_view, kFindingKindCount> kFindingKindNames = {
    "lds-out-of-range",
    "lds-uninitialized",
    "lds-race",
    "global-out-of-range",
    "global-uninitialized",
    "global-race",
    "private-out-of-range",
    "misaligned",
    "m0-unset",
    "register-uninitialized",
    "register-out-of-range",
    "missing-waitcnt",
    "hazard",
    "barrier-divergence",
    "descriptor-clipped",
    "unwaited-copy",
    "division-by-zero",
    "use-after-free",
    "access-flags",
    "mapped-buffer",
    "host-race",
    "api-error",
    "trap",
    "illegal-instruction",
    "step-limit",
    "deadlock",
    "launch-refused",
};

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

std::string render_wave(const SourcePlace& place) { return fmt::format("  in {}\n", describe_wave(place)); }

}  // namespace

std::string_view name_of(FindingKind kind) { return kFindingKindNames[static_cast<size_t>(kind)]; }

std::optional<FindingKind> find_finding_kind(std::string_view name) {
  return find_enumerator<FindingKind>(kFindingKindNames, name);
}

std::span<const std::string_view> finding_kind_names() { return kFindingKindNames; }

std::string describe_lanes(LaneMask lanes) {
  if (lanes == 0) return "no lanes";
  const std::string_view noun = std::has_single_bit(lanes) ? "lane" : "lanes";
  std::vector<std::string> runs;
  while (lanes != 0) {
    const int first = std::countr_zero(lanes);
    const int last = first + std::countr_one(lanes >> first) - 1;
    runs.push_back(first == last ? std::to_string(first) : fmt::format("{}-{}", first, last));
    lanes &= ~first_lanes(last + 1);
  }
  return fmt::format("{} {}", noun, fmt::join(runs, ", "));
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
  if (finding.places.empty() || finding.kind == FindingKind::step_limit) {
    return render(Diagnostic{.severity = finding.severity, .file = finding.program, .text = message},
                  colour) +
           render_waves(finding.places, colour);
  }
  std::string text;
  for (const SourcePlace& place : finding.places) {
    text += text.empty()
                ? render_heading(place, finding.severity, message, colour)
                : render_heading(place, Severity::note, place.role.empty() ? "and here" : place.role, colour);
    text += render_wave(place);
  }
  return text;
}

}  // namespace gcn::emu
