#include "emu/check/reporter.hpp"

#include <algorithm>
#include <utility>

namespace gcn::check {
namespace {

using emu::FindingKind;

/// A fault of data counts for each lane, and one of the instruction itself for the wave.
uint64_t count_of(const Sighting& sighting) {
  switch (sighting.kind) {
    case FindingKind::m0_unset:
    case FindingKind::register_out_of_range:
    case FindingKind::missing_waitcnt:
    case FindingKind::hazard:
    case FindingKind::barrier_divergence: return 1;
    default: return std::max(std::popcount(sighting.place.lanes), 1);
  }
}

/// A load that races may come before the store that it was meant to see. And the note that work-items miss a
/// barrier says nothing more once they have turned up at another.
bool follows_from(const emu::Finding& symptom, const emu::Finding& cause) {
  if (symptom.severity == Severity::note) {
    return cause.kind == symptom.kind && cause.severity == Severity::error && symptom.places.size() == 1 &&
           cause.places.front().pc == symptom.places.front().pc;
  }
  const bool related =
      (symptom.kind == FindingKind::lds_uninitialized && cause.kind == FindingKind::lds_race) ||
      (symptom.kind == FindingKind::global_uninitialized && cause.kind == FindingKind::global_race);
  const uint64_t read = symptom.places.back().pc;
  return related && (cause.places.front().pc == read || cause.places.back().pc == read);
}

}  // namespace

std::vector<emu::Finding> Reporter::findings() const {
  std::vector<emu::Finding> causes;
  for (const emu::Finding& finding : findings_) {
    const auto explains = [&finding](const emu::Finding& other) { return follows_from(finding, other); };
    if (std::none_of(findings_.begin(), findings_.end(), explains)) causes.push_back(finding);
  }
  return causes;
}

// A race is the same whichever side came first.
Reporter::Key Reporter::key_of(const Sighting& sighting) {
  const uint64_t other = sighting.other ? sighting.other->pc : 0;
  return {sighting.kind, sighting.severity, std::min(sighting.place.pc, other),
          std::max(sighting.place.pc, other)};
}

bool Reporter::count_repeat(const Sighting& sighting) {
  const auto known = numbers_.find(key_of(sighting));
  if (known == numbers_.end()) return false;
  if (known->second != kSuppressed) findings_[known->second].count += count_of(sighting);
  return true;
}

void Reporter::add(const Sighting& sighting, std::string message) {
  emu::Finding finding{.kind = sighting.kind,
                       .severity = sighting.severity,
                       .message = std::move(message),
                       .count = count_of(sighting),
                       .places = {locate(sighting.place, {})},
                       .kernel = launch_.kernel().name};
  if (sighting.other) finding.places.push_back(locate(*sighting.other, sighting.other_role));
  const bool suppressed = options_.suppresses(finding);
  numbers_[key_of(sighting)] = suppressed ? kSuppressed : findings_.size();
  if (suppressed) return;
  findings_.push_back(std::move(finding));
  launch_.announce(findings_.back());
}

// The optimiser leaves code that it merged from several lines with none. The line before it is the best lead.
emu::SourcePlace Reporter::locate(const emu::Place& place, std::string_view role) const {
  constexpr uint64_t kFarthestLead = 256;
  emu::SourcePlace located = launch_.locate(place, std::string(role));
  for (uint64_t back = 4; located.line == 0 && back <= kFarthestLead; back += 4) {
    if (launch_.module().line_at(place.pc - back) == nullptr) continue;
    const emu::SourcePlace lead = launch_.locate({.pc = place.pc - back});
    located.file = lead.file;
    located.line = lead.line;
    located.source_text = lead.source_text;
  }
  return located;
}

}  // namespace gcn::check
