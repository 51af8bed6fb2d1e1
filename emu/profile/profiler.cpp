#include "emu/profile/profiler.hpp"

#include <algorithm>

#include "emu/profile/page/page_text.hpp"
#include "emu/profile/profile_json.hpp"
#include "emu/profile/recorder.hpp"
#include "emu/profile/summary.hpp"

namespace gcn::profile {

Profiler::Profiler() = default;
Profiler::~Profiler() = default;

emu::Observer* Profiler::begin(emu::Launch& launch) {
  const auto known = std::find_if(kernels_.begin(), kernels_.end(), [&](const KernelProfile& profile) {
    return profile.kernel == &launch.kernel();
  });
  KernelProfile& profile =
      known != kernels_.end()
          ? *known
          : kernels_.emplace_back(
                KernelProfile{launch.module().shared_program(), &launch.kernel(), describe_launch(launch)});
  recorder_ = std::make_unique<Recorder>(launch, profile);
  return recorder_.get();
}

std::vector<emu::Finding> Profiler::end(emu::Launch& /*launch*/, emu::Execution& execution) {
  recorder_->finish(execution.statistics());
  return {};
}

void Profiler::add_to(emu::Report& report) {
  add_profile_sections(kernels_, report);
  findings_ = report.findings;
}

std::string Profiler::summary(size_t rows) const {
  std::string text;
  for (const KernelProfile& profile : kernels_) text += (text.empty() ? "" : "\n") + summarise(profile, rows);
  return text;
}

std::string Profiler::page() const {
  // In JSON, '<' can stand only in strings. Escaped, no text of the user's can end the script element.
  std::string page(kPageBeforeData);
  for (const char c : page_data(kernels_, findings_)) c == '<' ? page += "\\u003c" : page += c;
  return page += kPageAfterData;
}

}  // namespace gcn::profile
