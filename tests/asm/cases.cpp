#include "tests/asm/cases.hpp"

#include <catch2/catch.hpp>

#include "isa/support/text.hpp"
#include "tests/support/programs.hpp"

namespace gcn::test {

std::vector<SourceCase> read_cases(const std::string& folder) {
  std::vector<SourceCase> cases;
  for (const auto& file : std::filesystem::directory_iterator(source_path("tests/asm/cases/" + folder))) {
    const std::string text = read_text(file.path());
    REQUIRE(text.starts_with(";; "));
    for (const std::string_view line : split(text, '\n')) {
      if (line.starts_with(";; ")) {
        cases.push_back({file.path().filename().string() + ":" + std::string(line.substr(2))});
      } else {
        cases.back().source.append(line).push_back('\n');
      }
    }
  }
  REQUIRE(!cases.empty());
  return cases;
}

}  // namespace gcn::test
