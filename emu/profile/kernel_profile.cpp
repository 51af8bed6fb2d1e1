#include "emu/profile/kernel_profile.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

namespace gcn::profile {

Counts& Counts::operator+=(const Counts& other) {
  for (const auto sum :
       {&Counts::executed, &Counts::vector_executed, &Counts::active_lanes, &Counts::barriers,
        &Counts::matrix_executed, &Counts::matrix_passes, &Counts::matrix_multiply_adds,
        &Counts::lds_accesses, &Counts::lds_passes, &Counts::extra_lds_passes, &Counts::global_accesses,
        &Counts::lines_touched, &Counts::extra_lines, &Counts::scratch_accesses, &Counts::scratch_bytes}) {
    this->*sum += other.*sum;
  }
  conflict_ways = std::max(conflict_ways, other.conflict_ways);
  return *this;
}

bool InstructionProfile::keep_if_worst(const BankConflicts& conflicts,
                                       const std::vector<LdsRequest>& requests) {
  const auto badness = [](const BankConflicts& each) { return std::pair(each.ways, each.extra_passes()); };
  if (badness(conflicts) <= badness(worst_conflicts)) return false;
  worst_conflicts = conflicts;
  worst_requests = requests;
  return true;
}

BufferProfile& BufferProfile::operator+=(const BufferProfile& other) {
  size = std::max(size, other.size);
  workgroups += other.workgroups;
  bytes_read += other.bytes_read;
  bytes_written += other.bytes_written;
  distinct_bytes_read += other.distinct_bytes_read;
  group_bytes = std::max(group_bytes, other.group_bytes);
  return *this;
}

void KernelProfile::add(uint64_t pc, const InstructionProfile& instruction) {
  const auto [entry, is_new] = instructions.try_emplace(pc, instruction);
  if (is_new) return;
  entry->second.counts += instruction.counts;
  entry->second.keep_if_worst(instruction.worst_conflicts, instruction.worst_requests);
}

void KernelProfile::add(const KernelProfile& other) {
  if (other.largest_launch.wave_instructions > largest_launch.wave_instructions)
    largest_launch = other.largest_launch;
  launches += other.launches;
  statistics += other.statistics;
  for (const auto& [pc, instruction] : other.instructions) add(pc, instruction);
  for (const auto& [buffer_name, buffer] : other.buffers) buffers[buffer_name] += buffer;
}

Counts KernelProfile::total() const {
  Counts sum;
  for (const auto& [pc, instruction] : instructions) sum += instruction.counts;
  return sum;
}

std::map<SourceLine, Counts> KernelProfile::lines() const {
  std::map<SourceLine, Counts> sums;
  for (const auto& [pc, instruction] : instructions) {
    if (instruction.source.line != 0) sums[instruction.source] += instruction.counts;
  }
  return sums;
}

const std::string& KernelProfile::file_of(const SourceLine& source) const {
  return source.line == 0 ? program->name() : program->lines().files().at(source.file).name;
}

std::string KernelProfile::place_of(const SourceLine& source) const {
  return std::filesystem::path(file_of(source)).filename().string() + ":" + std::to_string(source.line);
}

std::string_view KernelProfile::text_of(const SourceLine& source) const {
  return source.line == 0 ? std::string_view()
                          : program->source_line({.file = source.file, .line = source.line});
}

}  // namespace gcn::profile
