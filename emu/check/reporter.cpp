#include "emu/check/reporter.hpp"

#include <algorithm>
#include <utility>

#include "emu/exec/team.hpp"

namespace gcn::check {
namespace {

using emu::FindingKind;

/// A fault of data counts for each lane, and one of the instruction itself for the wave.
uint64_t count_of(const Occurrence& occurrence) {
  switch (occurrence.kind) {
    case FindingKind::m0_unset:
    case FindingKind::register_out_of_range:
    case FindingKind::missing_waitcnt:
    case FindingKind::hazard:
    case FindingKind::barrier_divergence: return 1;
    default: return std::max(std::popcount(occurrence.place.lanes), 1);
  }
}

bool is_race(FindingKind kind) { return kind == FindingKind::lds_race || kind == FindingKind::global_race; }

bool is_out_of_range(FindingKind kind) {
  return kind == FindingKind::lds_out_of_range || kind == FindingKind::global_out_of_range ||
         kind == FindingKind::private_out_of_range;
}

bool has_line_of(const emu::Finding& finding, const emu::SourcePlace& place) {
  return std::ranges::any_of(finding.places,
                             [&](const emu::SourcePlace& own) { return is_same_line(own, place); });
}

/// Whether `symptom` would go away with `cause`, so that it tells the user nothing more.
bool follows_from(const emu::Finding& symptom, const emu::Finding& cause) {
  if (cause.severity != Severity::error) return false;
  switch (symptom.kind) {
    case FindingKind::barrier_divergence:
      // The note that work-items miss a barrier, once they have turned up at another.
      return symptom.severity == Severity::note && cause.kind == symptom.kind && symptom.places.size() == 1 &&
             is_same_line(cause.places.front(), symptom.places.front());
    case FindingKind::register_out_of_range:
    case FindingKind::register_uninitialized:
      // Where a stray index into a private array leads depends on where the compiler has put that.
      return cause.kind == FindingKind::private_out_of_range && has_line_of(symptom, cause.places.front());
    case FindingKind::lds_uninitialized:
    case FindingKind::global_uninitialized:
      // A load that races may come before the store that it was meant to see.
      return (is_race(cause.kind) || is_out_of_range(cause.kind) ||
              cause.kind == FindingKind::unwaited_copy) &&
             has_line_of(cause, symptom.places.back());
    default:
      // A stray index meets the data of other work-items, and no barrier would mend that.
      return is_race(symptom.kind) &&
             (is_out_of_range(cause.kind) || cause.kind == FindingKind::unwaited_copy) &&
             has_line_of(symptom, cause.places.front());
  }
}

}  // namespace

std::vector<emu::Finding> Reporter::findings() const {
  std::vector<emu::Finding> causes;
  for (const emu::Finding& finding : findings_) {
    const auto explains = [&finding](const emu::Finding& other) { return follows_from(finding, other); };
    if (std::ranges::none_of(findings_, explains) && std::ranges::none_of(suppressed_, explains))
      causes.push_back(finding);
  }
  return causes;
}

// A race is the same whichever side came first.
Reporter::Key Reporter::key_of(const Occurrence& occurrence) {
  const uint64_t other = occurrence.other ? occurrence.other->pc : 0;
  return {occurrence.kind, occurrence.severity, std::min(occurrence.place.pc, other),
          std::max(occurrence.place.pc, other)};
}

bool Reporter::count_repeat(const Occurrence& occurrence) {
  const auto known = numbers_.find(key_of(occurrence));
  if (known == numbers_.end()) return false;
  if (known->second != kSuppressed) findings_[known->second].count += count_of(occurrence);
  return true;
}

void Reporter::add(const Occurrence& occurrence, std::string message) {
  emu::Finding finding{.kind = occurrence.kind,
                       .severity = occurrence.severity,
                       .message = std::move(message),
                       .count = count_of(occurrence),
                       .places = {locate(occurrence.place, {})},
                       .kernel = launch_.kernel_name()};
  if (occurrence.other) finding.places.push_back(locate(*occurrence.other, occurrence.other_role));
  size_t& number = numbers_[key_of(occurrence)] = kSuppressed;
  if (options_.suppresses(finding)) return suppressed_.push_back(std::move(finding));
  number = merge(std::move(finding));
}

// Unrolling and inlining make many instructions of one line.
size_t Reporter::merge(emu::Finding finding) {
  const auto earlier =
      std::ranges::find_if(findings_, [&](const emu::Finding& each) { return is_repeat(each, finding); });
  const auto index = static_cast<size_t>(earlier - findings_.begin());
  if (earlier != findings_.end()) {
    earlier->count += finding.count;
    return index;
  }
  findings_.push_back(std::move(finding));
  first_turns_.push_back(turn_);
  if (team_mutex_ == nullptr) launch_.announce(findings_.back());
  return index;
}

// A note is about one workgroup. An error, and what follows from it, may depend on those of other members.
std::unique_lock<std::mutex> Reporter::admit(const Occurrence& occurrence) const {
  if (team_mutex_ == nullptr) return {};
  if (occurrence.severity == Severity::error) throw emu::Team::GivesUp();
  return std::unique_lock(*team_mutex_);
}

void Reporter::add(std::span<const Reporter* const> members) {
  std::multimap<uint64_t, const emu::Finding*> by_turn;
  for (const Reporter* member : members) {
    for (size_t index = 0; index < member->findings_.size(); ++index)
      by_turn.emplace(member->first_turns_[index], &member->findings_[index]);
  }
  for (const auto& [turn, finding] : by_turn) merge(*finding);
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
