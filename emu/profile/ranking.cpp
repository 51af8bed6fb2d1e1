#include "emu/profile/ranking.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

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

/// The names that a kernel could go by in a table, the shortest first. Those of C++ can fill several lines.
std::array<std::string, 4> labels_for(const KernelProfile& profile) {
  constexpr size_t kLongName = 60;
  const std::string plain = isa::plain_name(profile.name());
  const size_t arguments = plain.size() > kLongName ? plain.find('<') : plain.npos;
  return {arguments != plain.npos ? plain.substr(0, arguments) + "<...>" : plain, plain, profile.name(),
          profile.name() + " in " + profile.program->name()};
}

}  // namespace

std::vector<RankedKernel> rank_kernels(const std::deque<KernelProfile>& kernels) {
  std::map<std::string, std::set<const KernelProfile*>> bearers;
  for (const KernelProfile& profile : kernels) {
    for (const std::string& label : labels_for(profile)) bearers[label].insert(&profile);
  }
  std::vector<RankedKernel> ranked;
  for (const KernelProfile& profile : kernels) {
    const std::array<std::string, 4> labels = labels_for(profile);
    const auto is_its_own = [&](const std::string& label) { return bearers[label].size() == 1; };
    ranked.push_back({&profile, *std::find_if(labels.begin(), labels.end() - 1, is_its_own)});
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
