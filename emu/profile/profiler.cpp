#include "emu/profile/profiler.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "emu/profile/page/page_text.hpp"
#include "emu/profile/profile_json.hpp"
#include "emu/profile/ranking.hpp"
#include "emu/profile/recorder_team.hpp"
#include "emu/profile/summary.hpp"

namespace gcn::profile {

Profiler::Profiler() = default;
Profiler::~Profiler() = default;

KernelProfile* Profiler::find(const isa::Kernel* kernel) {
  const auto known = std::ranges::find(kernels_, kernel, &KernelProfile::kernel);
  return known != kernels_.end() ? &*known : nullptr;
}

emu::Observer* Profiler::begin(emu::Launch& launch) {
  KernelProfile* profile = find(&launch.kernel());
  if (profile == nullptr) {
    profile = &kernels_.emplace_back(
        KernelProfile{launch.module().shared_program(), &launch.kernel(), describe_launch(launch)});
  }
  recorder_ = std::make_unique<RecorderTeam>(launch, *profile);
  return recorder_.get();
}

void Profiler::add(const KernelProfile& profile) {
  if (KernelProfile* known = find(profile.kernel)) return known->add(profile);
  kernels_.push_back(profile);
}

std::vector<emu::Finding> Profiler::end(emu::Launch& /*launch*/, emu::Execution& execution) {
  recorder_->add_members_counts();
  recorder_->finish(execution.statistics());
  return {};
}

void Profiler::add_to(emu::Report& report) {
  add_profile_sections(kernels_, report);
  findings_ = report.findings;
}

std::string Profiler::ranking() const { return ranking_table(rank_kernels(kernels_)); }

std::string Profiler::summary(size_t rows) const {
  constexpr size_t kMostKernelsInFull = 8;
  std::string text;
  size_t shown = 0;
  for (const auto& [profile, label] : rank_kernels(kernels_)) {
    if (shown++ == kMostKernelsInFull) {
      return text +
             fmt::format("\n--html and --report have the profiles of all {} kernels.\n", kernels_.size());
    }
    text += (text.empty() ? "" : "\n") + summarise(*profile, label, rows);
  }
  return text;
}

std::string Profiler::page() const {
  // In JSON, '<' can stand only in strings. Escaped, no text of the user's can end the script element.
  std::string page(kPageBeforeData);
  for (const char c : page_data(kernels_, findings_)) c == '<' ? page += "\\u003c" : page += c;
  return page += kPageAfterData;
}

}  // namespace gcn::profile
