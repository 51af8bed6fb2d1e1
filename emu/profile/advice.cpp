#include "emu/profile/advice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

#include "emu/profile/text_table.hpp"
#include "emu/state/lanes.hpp"

namespace gcn::profile {
namespace {

constexpr size_t kMostLinesAdvised = 5;

const emu::LocalVariable* variable_at(const KernelProfile& profile, uint32_t address) {
  for (const emu::LocalVariable& variable : profile.largest_launch.lds_variables) {
    if (address - variable.offset < variable.size) return &variable;
  }
  return nullptr;
}

/// The distance in bytes that is most common between neighbouring lanes; 0 if no distance prevails.
uint32_t usual_stride(const std::vector<LdsRequest>& requests) {
  std::map<uint32_t, size_t> counts;
  size_t distances = 0;
  for (size_t i = 1; i < requests.size(); ++i) {
    if (requests[i].lane <= requests[i - 1].lane || requests[i].address == requests[i - 1].address) continue;
    ++counts[std::abs(int64_t{requests[i].address} - requests[i - 1].address)];
    ++distances;
  }
  for (const auto& [stride, count] : counts) {
    if (2 * count > distances) return stride;
  }
  return 0;
}

struct Padding {
  uint32_t row_bytes = 0;
  uint32_t bytes = 0;
  BankConflicts conflicts;
};

/// Replays the worst access with `padding.bytes` after each row of the array that starts at `origin`.
Padding replay(std::vector<LdsRequest> requests, uint32_t origin, Padding padding, unsigned banks) {
  for (LdsRequest& request : requests) {
    if (request.address > origin)
      request.address += (request.address - origin) / padding.row_bytes * padding.bytes;
  }
  padding.conflicts = conflicts_of(requests, banks);
  return padding;
}

/// Rows are either as long as the lanes' stride, or one round of the banks.
std::optional<Padding> best_padding(const InstructionProfile& instruction, uint32_t stride, uint32_t origin,
                                    unsigned banks) {
  constexpr uint32_t kShortestRow = 64;
  const uint32_t element = std::max<uint32_t>(instruction.worst_requests.front().bytes, 4);
  std::optional<Padding> best;
  if (stride == 0) return best;
  for (const uint32_t row : {stride, 4 * banks}) {
    if (row < kShortestRow) continue;
    // Where two lanes of a group read neighbouring elements of each row, one element is too little.
    for (const uint32_t bytes : {element, 2 * element}) {
      const Padding tried = replay(instruction.worst_requests, origin, {row, bytes}, banks);
      if (tried.conflicts.ways < (best ? best->conflicts : instruction.worst_conflicts).ways) best = tried;
    }
    if (best && row == stride) break;
  }
  return best;
}

/// Only the worst access was replayed, so it speaks for the others only if they are as bad.
std::string describe_outcome(const InstructionProfile& instruction, const BankConflicts& padded) {
  const Counts& counts = instruction.counts;
  const bool all_alike = counts.lds_passes == counts.lds_accesses * instruction.worst_conflicts.passes;
  if (all_alike && padded.ways == padded.least_ways) return "the conflict is gone";
  return fmt::format("{} is {}-way", all_alike ? "it" : "its worst access", padded.ways);
}

std::string advise_on_conflict(const KernelProfile& profile, const InstructionProfile& instruction) {
  const emu::LocalVariable* variable = variable_at(profile, instruction.worst_requests.front().address);
  const uint32_t stride = usual_stride(instruction.worst_requests);
  std::string message = fmt::format("{}-way LDS bank conflict{}", instruction.counts.conflict_ways,
                                    variable != nullptr ? " in '" + variable->name + "'" : "");
  if (stride != 0) message += fmt::format(": neighbouring lanes are {} bytes apart", stride);
  const std::optional<Padding> padding = best_padding(
      instruction, stride, variable != nullptr ? variable->offset : 0, instruction.worst_conflicts.banks);
  if (!padding) return message + ". Let neighbouring lanes use neighbouring dwords.";
  return message + fmt::format(". Pad each {} {} bytes by {}, and {}.",
                               padding->row_bytes == stride ? "row of" : "run of", padding->row_bytes,
                               padding->bytes == 4 ? "one dword" : counted(padding->bytes, "byte"),
                               describe_outcome(instruction, padding->conflicts));
}

std::string advise_on_lines(const Counts& counts, uint32_t line_bytes) {
  return fmt::format(
      "Each access touches {:.1f} lines of {} bytes, where {:.1f} would hold its data. Let neighbouring "
      "lanes use "
      "neighbouring addresses, or reorder the data through LDS.",
      ratio(counts.lines_touched, counts.global_accesses), line_bytes,
      ratio(counts.lines_touched - counts.extra_lines, counts.global_accesses));
}

/// At least half of the lines are avoidable, and more than misalignment explains.
bool is_scattered(const Counts& counts) {
  return 2 * counts.extra_lines >= counts.lines_touched && counts.extra_lines > 3 * counts.global_accesses;
}

void advise_on_instructions(const KernelProfile& profile, std::vector<Advice>& advice) {
  std::vector<uint64_t> worst;
  for (const auto& [pc, instruction] : profile.instructions) worst.push_back(pc);
  std::stable_sort(worst.begin(), worst.end(), [&](uint64_t a, uint64_t b) {
    return profile.instructions.at(a).counts.waste() > profile.instructions.at(b).counts.waste();
  });
  std::set<std::pair<SourceLine, bool>> advised;
  for (const uint64_t pc : worst) {
    const InstructionProfile& instruction = profile.instructions.at(pc);
    const bool conflicts = instruction.worst_conflicts.extra_passes() != 0;
    if (!conflicts && !is_scattered(instruction.counts)) continue;
    if (instruction.source.line != 0 && !advised.emplace(instruction.source, conflicts).second) continue;
    advice.push_back(
        conflicts
            ? Advice{"bank-conflict", advise_on_conflict(profile, instruction), pc}
            : Advice{"scattered-access",
                     advise_on_lines(instruction.counts, profile.occupancy().target().cache_line_bytes), pc});
    if (advice.size() == kMostLinesAdvised) return;
  }
}

std::string cost_of_staging(const OccupancyAnalysis& now, uint64_t bytes) {
  if (bytes <= now.free_lds()) return "Staged in LDS they would cost no occupancy.";
  if (bytes > now.max_group_lds() - now.demand().lds_bytes)
    return "They do not fit in LDS at once: stage them in tiles.";
  return fmt::format(
      "Staged in LDS they would leave {} per CU instead of {}; tiles of up to {} bytes would cost nothing.",
      counted(now.with_more_lds(bytes).occupancy().workgroups_per_unit, "workgroup"),
      now.occupancy().workgroups_per_unit, now.free_lds());
}

void advise_on_buffers(const KernelProfile& profile, std::vector<Advice>& advice) {
  const uint64_t free_lds = profile.occupancy().free_lds();
  const isa::Target& target = profile.occupancy().target();
  uint64_t each_free = 0;
  for (const auto& [name, buffer] : profile.buffers) {
    // Data of one cache line gains nothing from LDS: the cache or SGPRs hold it as well.
    if (buffer.reads_per_byte() < 2 || buffer.group_bytes <= target.cache_line_bytes) continue;
    advice.push_back(
        {"staging",
         fmt::format("A workgroup reads {} bytes of {} {:.1f} times each; that is {} the {} KiB of L1. {}",
                     buffer.group_bytes, name, buffer.reads_per_byte(),
                     buffer.group_bytes <= l1_bytes_of(target) ? "within" : "more than",
                     l1_bytes_of(target) / 1024, cost_of_staging(profile.occupancy(), buffer.group_bytes))});
    if (buffer.group_bytes <= free_lds) each_free += buffer.group_bytes;
  }
  if (each_free <= free_lds) return;
  advice.push_back(
      {"staging", fmt::format("The buffers that each fit the free LDS need {} bytes together. {}", each_free,
                              cost_of_staging(profile.occupancy(), each_free))});
}

void advise_on_scratch(const KernelProfile& profile, const Counts& total, std::vector<Advice>& advice) {
  if (total.scratch_bytes == 0) return;
  const auto& metadata = profile.kernel->metadata;
  const uint32_t spilled = metadata ? metadata->vgpr_spill_count : 0;
  const std::string cause =
      spilled != 0 ? fmt::format("The compiler spilled {}: keep fewer values live.", counted(spilled, "VGPR"))
                   : "Private arrays with variable indices live there, as do all variables at -O0.";
  advice.push_back({"scratch", fmt::format("{} bytes move to and from scratch, which is global memory. {}",
                                           total.scratch_bytes, cause)});
}

void advise_on_lanes(const OccupancyAnalysis& occupancy, const Counts& total, std::vector<Advice>& advice) {
  const uint32_t items = occupancy.demand().items;
  const double launched = ratio(items, occupancy.occupancy().waves_per_group);
  if (occupancy.idle_lanes() != 0) {
    advice.push_back(
        {"partial-waves",
         fmt::format("Workgroups of {} leave {} of each last wave idle. Use a multiple of {}.",
                     counted(items, "work-item"), counted(occupancy.idle_lanes(), "lane"), emu::kWaveSize)});
  }
  const double active = ratio(total.active_lanes, total.vector_executed);
  if (total.vector_executed != 0 && 2 * active < launched) {
    advice.push_back(
        {"divergence",
         fmt::format("Vector instructions run with {:.1f} of {} lanes active. Let work-items that take "
                     "the same branch share a wave.",
                     active, emu::kWaveSize)});
  }
}

void advise_on_occupancy(const OccupancyAnalysis& occupancy, std::vector<Advice>& advice) {
  const std::string step = occupancy.next_step();
  if (step.empty() || 2 * occupancy.occupancy().waves_per_unit() >= occupancy.wave_slots()) return;
  advice.push_back({"occupancy", fmt::format("Only {}. {}", headline_of(occupancy), step)});
}

}  // namespace

std::vector<Advice> advise(const KernelProfile& profile) {
  const Counts total = profile.total();
  std::vector<Advice> advice;
  advise_on_instructions(profile, advice);
  advise_on_scratch(profile, total, advice);
  advise_on_buffers(profile, advice);
  advise_on_lanes(profile.occupancy(), total, advice);
  advise_on_occupancy(profile.occupancy(), advice);
  return advice;
}

}  // namespace gcn::profile
