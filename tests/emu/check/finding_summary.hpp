#pragma once

#include <fmt/core.h>

#include <set>
#include <string>

#include "emu/report/report.hpp"

namespace gcn::test {

/// All that two runs of one launch must agree on. The order of findings is free.
inline std::set<std::string> summarise_findings(const emu::LaunchResult& result) {
  std::set<std::string> summary;
  for (const emu::Finding& finding : result.findings) {
    std::string text = fmt::format("{} x{}: {}; {}; lines", name_of(finding.kind), finding.count,
                                   finding.message, describe_wave(finding.places.at(0)));
    for (const emu::SourcePlace& place : finding.places) text += fmt::format(" {}", place.line);
    summary.insert(text);
  }
  return summary;
}

}  // namespace gcn::test
