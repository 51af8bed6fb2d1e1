#pragma once

#include <string>
#include <vector>

#include "emu/report/report.hpp"
#include "isa/support/file.hpp"

namespace gcn::emu {

/// Where a report goes, in each of its formats. An empty path asks for no such file.
struct ReportFiles {
  std::string json;
  std::string sarif;
  std::string suppressions;

  std::vector<OutputFile> contents(const Report& report) const;
};

}  // namespace gcn::emu
