#pragma once

#include <string>
#include <vector>

namespace gcn::test {

struct SourceCase {
  std::string title;
  std::string source;
};

// From the files in a folder of tests/asm/cases. A line that starts with ";; " opens a case and names it.
std::vector<SourceCase> read_cases(const std::string& folder);

}  // namespace gcn::test
