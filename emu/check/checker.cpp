#include "emu/check/checker.hpp"

#include <utility>

#include "emu/check/launch_checker.hpp"

namespace gcn::check {

Checker::Checker(CheckOptions options) : options_(std::move(options)) {}
Checker::~Checker() = default;

emu::Observer* Checker::begin(emu::Launch& launch) {
  current_ = std::make_unique<LaunchChecker>(launch, options_);
  return current_.get();
}

std::vector<emu::Finding> Checker::end(emu::Launch& /*launch*/, emu::Execution& /*execution*/) {
  return std::exchange(current_, nullptr)->findings();
}

std::unique_ptr<Checker> checker_for(const emu::LaunchFile& settings) {
  if (!settings.check) return nullptr;
  CheckOptions options;
  for (const std::string& kinds : settings.checks_off) options.switch_off(kinds);
  for (const std::string& path : settings.suppressions) options.read_suppressions(settings.resolve(path));
  return std::make_unique<Checker>(std::move(options));
}

}  // namespace gcn::check
