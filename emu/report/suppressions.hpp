// Suppression files, which list the findings that a user knows of. docs/checking.md has the format.
#pragma once

#include <bitset>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "emu/report/finding.hpp"

namespace gcn::emu {

struct Report;

using FindingKinds = std::bitset<kFindingKindCount>;

/// Takes kinds of checks with commas between them. They may hold wildcards, as in `*-race`.
/// Throws InputError for one that names none.
FindingKinds parse_check_kinds(std::string_view patterns);

class Suppressions {
 public:
  /// Adds the file's rules. Throws InputError, naming the line, for a mistake in it.
  void read(const std::filesystem::path& path);
  bool covers(const Finding& finding) const;

 private:
  struct Rule {
    FindingKinds kinds;
    /// The parts of WHERE between `&`.
    std::vector<std::string> patterns;
  };

  std::vector<Rule> rules_;
};

/// A file that covers the report's findings, and as little else as it can.
std::string to_suppressions(const Report& report);

}  // namespace gcn::emu
