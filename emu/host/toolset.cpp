#include "emu/host/toolset.hpp"

#include "emu/check/checker.hpp"

namespace gcn::host {

std::optional<check::CheckOptions> check_options_of(const emu::LaunchFile& settings) {
  if (!settings.check) return std::nullopt;
  check::CheckOptions options;
  for (const std::string& kinds : settings.checks_off) options.switch_off(kinds);
  for (const std::string& path : settings.suppressions) options.read_suppressions(settings.resolve(path));
  return options;
}

Toolset::Toolset(const std::optional<check::CheckOptions>& checks)
    : checker_(checks ? std::make_unique<check::Checker>(*checks) : nullptr), first_(checker_.get()) {}

std::vector<emu::Tool*> Toolset::tools() const {
  std::vector<emu::Tool*> all = others_;
  if (first_ != nullptr) all.insert(all.begin(), first_);
  return all;
}

void Toolset::add_to(emu::Report& report) const {
  for (emu::Tool* tool : tools()) tool->add_to(report);
}

}  // namespace gcn::host
