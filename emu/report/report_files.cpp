#include "emu/report/report_files.hpp"

#include "emu/report/sarif.hpp"
#include "emu/report/suppressions.hpp"

namespace gcn::emu {

std::vector<OutputFile> ReportFiles::contents(const Report& report) const {
  std::vector<OutputFile> files;
  if (!json.empty()) files.push_back({json, to_json(report)});
  if (!sarif.empty()) files.push_back({sarif, to_sarif(report)});
  if (!suppressions.empty()) files.push_back({suppressions, to_suppressions(report)});
  return files;
}

}  // namespace gcn::emu
