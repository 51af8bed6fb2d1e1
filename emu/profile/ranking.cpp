#include "emu/profile/ranking.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "emu/profile/text_table.hpp"

namespace gcn::profile {
namespace {

/// Of the first instruction that has a line.
std::string start_of(const KernelProfile& profile) {
  for (const auto& [pc, instruction] : profile.instructions) {
    if (instruction.source.line != 0) return profile.place_of(instruction.source);
  }
  return {};
}

}  // namespace

std::vector<RankedKernel> rank_kernels(const std::deque<KernelProfile>& kernels) {
  std::map<std::string, size_t> namesakes;
  for (const KernelProfile& profile : kernels) ++namesakes[profile.name()];
  std::vector<RankedKernel> ranked;
  for (const KernelProfile& profile : kernels) {
    const bool is_shared = namesakes[profile.name()] > 1;
    ranked.push_back({&profile, profile.name() + (is_shared ? " in " + profile.program->name() : "")});
  }
  std::ranges::stable_sort(ranked, std::greater(), [](const RankedKernel& each) {
    return each.profile->statistics.wave_instructions;
  });
  return ranked;
}

std::string ranking_table(const std::vector<RankedKernel>& ranked) {
  uint64_t all = 0;
  for (const RankedKernel& each : ranked) all += each.profile->statistics.wave_instructions;
  TextTable table(
      {"share", "wave instructions", "launches", "extra passes", "extra lines", "<kernel", "<source"});
  for (const auto& [profile, label] : ranked) {
    const Counts total = profile->total();
    const uint64_t instructions = profile->statistics.wave_instructions;
    table.add({fmt::format("{:.1f} %", 100 * ratio(instructions, all)), fmt::to_string(instructions),
               fmt::to_string(profile->launches), if_any(total.extra_lds_passes), if_any(total.extra_lines),
               label, start_of(*profile)});
  }
  return "Kernels, ranked by the wave instructions that they executed\n" + table.render("  ");
}

}  // namespace gcn::profile
