#include "emu/profile/kernel_profile.hpp"

#include <algorithm>

namespace gcn::profile {

Counts& Counts::operator+=(const Counts& other) {
  for (const auto sum :
       {&Counts::executed, &Counts::vector_executed, &Counts::active_lanes, &Counts::barriers,
        &Counts::lds_accesses, &Counts::lds_passes, &Counts::extra_lds_passes, &Counts::global_accesses,
        &Counts::lines_touched, &Counts::extra_lines, &Counts::scratch_accesses, &Counts::scratch_bytes}) {
    this->*sum += other.*sum;
  }
  conflict_ways = std::max(conflict_ways, other.conflict_ways);
  return *this;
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

std::string_view KernelProfile::text_of(const SourceLine& source) const {
  return source.line == 0 ? std::string_view()
                          : program->source_line({.file = source.file, .line = source.line});
}

}  // namespace gcn::profile
